# Why does a tiny kernel wait, when neither kernel uses shared memory and half of every SM is free?
# The first kernel sets each SM's shared-memory carve-out too small for the second.
arch: h100-sxm
kernels:
  - {name: wide, stream: s1, grid: 132, block: 1024, duration: 500us}
  - {name: narrow, stream: s2, grid: 132, block: 32, duration: 100us}
