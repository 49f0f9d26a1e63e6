# Why does a kernel wait although it would fit at once?
# Only the kernel at the head of the queue places blocks, and big has more than fit.
arch: h100-sxm
kernels:
  - {name: big, stream: s1, grid: 1000, block: 768, duration: 200us}
  - {name: small, stream: s2, grid: 8, block: 256, duration: 20us}
