arch: h100-sxm
kernels:
  - name: softmax
    grid: 16384
    block: 256
    registers: 40
    program:
      sass: kernels.sass
      function: softmax
      l2_hit: 0  # it streams through far more than the L2 holds
