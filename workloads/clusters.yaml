# Why do 16 clusters of 8 take two waves on 132 SMs?
# A cluster stays within one GPC, and the GPCs hold only 15 of them.
arch: h100-sxm
kernels:
  - {name: gemm, grid: 128, cluster: 8, block: 384, shared_memory: 200KB, duration: 100us}
