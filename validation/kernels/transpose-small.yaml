arch: h100-sxm
kernels:
  - name: transpose
    grid: [32, 32]
    block: [32, 8]
    registers: 24
    shared_memory: 4224
    program:
      sass: kernels.sass
      function: transpose
      footprint: 8MB
