arch: h100-sxm
kernels:
  - name: softmax
    grid: 256
    block: 256
    registers: 40
    program:
      sass: kernels.sass
      function: softmax
      footprint: 8MB
