version: 1
arch: h100-sxm
kernels:
  - name: all_reduce
    stream: comm
    at: 0ns
    grid: 8
    block: 1024
    registers: 64
    duration: 1000us
  - name: gemm
    stream: compute
    at: 17524ns
    grid: 132
    block: 384
    registers: 168
    shared_memory: 204800
    duration: 300us
