arch: h100-sxm
kernels:
  - name: pointer_chase
    grid: 32
    block: 32
    registers: 10
    program:
      sass: kernels.sass
      function: pointer_chase
      stride: 0
      footprint: 8MB
      loops: {0xf0: 1000}
      branches: {0x80: not_taken}
