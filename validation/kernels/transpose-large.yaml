arch: h100-sxm
kernels:
  - name: transpose
    grid: [256, 256]
    block: [32, 8]
    registers: 24
    shared_memory: 4224
    program:
      sass: kernels.sass
      function: transpose
      l2_hit: 0  # it streams through far more than the L2 holds
