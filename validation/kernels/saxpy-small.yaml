arch: h100-sxm
kernels:
  - name: saxpy
    grid: 4096
    block: 256
    registers: 10
    program:
      sass: kernels.sass
      function: saxpy
      footprint: 8MB
