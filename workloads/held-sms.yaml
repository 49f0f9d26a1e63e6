# What do the 8 SMs of a collective cost a GEMM with one block per SM?
# A whole second wave. Try --set kernels.gemm.grid=124.
arch: h100-sxm
kernels:
  - {name: all_reduce, stream: comm, grid: 8, block: 1024, registers: 64, duration: 1ms}
  - {name: gemm, stream: compute, grid: 132, block: 384, registers: 168, shared_memory: 200KB, duration: 300us}
