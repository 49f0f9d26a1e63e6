arch: h100-sxm
kernels:
  - name: saxpy
    grid: 262144
    block: 256
    registers: 10
    program:
      sass: kernels.sass
      function: saxpy
      l2_hit: 0  # it streams through far more than the L2 holds
