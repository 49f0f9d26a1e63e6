arch: h100-sxm
kernels:
  - name: tensor_gemm
    grid: [8, 8]
    block: 128
    registers: 72
    shared_memory: 18432
    program:
      sass: kernels.sass
      function: tensor_gemm
      l2_hit: 1  # the matrices fit, and a block reads each element once
      loops: {0xdc0: 8}
      branches: {0x70: taken}
