# Why did one small kernel serialise my two streams?
# It went to the legacy default stream, which waits for the others and makes them wait.
arch: a100-sxm
kernels:
  - {name: left, stream: s1, grid: 20, block: 256, duration: 200us}
  - {name: clear, grid: 1, block: 256, duration: 5us}
  - {name: right, stream: s2, grid: 20, block: 256, duration: 200us}
