# Why don't my two kernels overlap, although they are in different streams?
# Each SM holds one block of a, which leaves warp slots for b, but not registers.
arch: h100-sxm
kernels:
  - {name: a, stream: s1, grid: 132, block: 512, registers: 120, duration: 817us}
  - {name: b, stream: s2, grid: 132, block: 384, registers: 96, duration: 400us}
