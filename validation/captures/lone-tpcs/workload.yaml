version: 1
arch: h100-sxm
kernels:
  - name: a
    stream: s1
    at: 0ns
    grid: 160
    block: 1024
    registers: 64
    cluster: 16
    duration:
      min: 100us
      max: 300us
  - name: b
    stream: s2
    at: 4446ns
    grid: 30
    block: 1024
    registers: 64
    duration:
      min: 30us
      max: 90us
