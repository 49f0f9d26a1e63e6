version: 1
arch: h100-sxm
kernels:
  - name: wide
    stream: s1
    at: 0ns
    grid: 132
    block: 1024
    registers: 32
    duration: 500us
  - name: narrow
    stream: s2
    at: 4767ns
    grid: 132
    block: 32
    registers: 32
    duration: 100us
