version: 1
arch: h100-sxm
kernels:
  - name: gemm
    at: 0ns
    grid: 128
    block: 384
    registers: 32
    shared_memory: 204800
    cluster: 8
    duration: 100us
