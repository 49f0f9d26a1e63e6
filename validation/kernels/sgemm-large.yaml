arch: h100-sxm
kernels:
  - name: sgemm
    grid: [32, 32]
    block: [32, 32]
    registers: 32
    shared_memory: 8192
    program:
      sass: kernels.sass
      function: sgemm
      l2_hit: 1  # the matrices fit, and a block reads each element once
      loops: {0x740: 32}
      branches: {0xe0: not_taken}
      accesses:  # all lanes read the same row of the left tile
        0x2c0: {stride: 0}
        0x330: {stride: 0}
        0x3d0: {stride: 0}
        0x460: {stride: 0}
        0x4f0: {stride: 0}
        0x580: {stride: 0}
        0x5d0: {stride: 0}
        0x660: {stride: 0}
