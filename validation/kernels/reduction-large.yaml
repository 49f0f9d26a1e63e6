arch: h100-sxm
kernels:
  - name: reduction
    grid: 1024
    block: 256
    registers: 24
    shared_memory: 32
    program:
      sass: kernels.sass
      function: reduction
      l2_hit: 0  # it streams through far more than the L2 holds
      loops: {0x210: 128}
      branches: {0x70: not_taken}
      accesses:
        0x330: {stride: 0}
        0x430: {stride: 0, l2_hit: 1}
