version: 1
arch: h100-sxm
kernels:
  - name: big
    stream: s1
    at: 0ns
    grid: 1000
    block: 768
    registers: 32
    duration: 200us
  - name: small
    stream: s2
    at: 3873ns
    grid: 8
    block: 256
    registers: 32
    duration: 20us
