arch: h100-sxm
kernels:
  - name: stencil
    grid: [32, 128]
    block: [32, 8]
    registers: 18
    program:
      sass: kernels.sass
      function: stencil
      footprint: 8MB
      accesses:  # neighbours: 4 of 5 sectors, and 7 of 8 rows, are loaded by the block anyway
        0x110: {l1_hit: 0.8, l2_hit: 1}
        0x130: {l1_hit: 0.8, l2_hit: 1}
        0x140: {l1_hit: 0.875, l2_hit: 1}
        0x150: {l1_hit: 0.875, l2_hit: 1}
