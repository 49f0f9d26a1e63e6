version: 1
arch: h100-sxm
kernels:
  - name: a
    stream: s1
    at: 0ns
    grid: 132
    block: 512
    registers: 120
    duration: 817us
  - name: b
    stream: s2
    at: 3943ns
    grid: 132
    block: 384
    registers: 96
    duration: 400us
