version: 1
arch: h100-sxm
kernels:
  - name: consumer
    stream: s1
    at: 0ns
    grid: 20
    block: 128
    registers: 32
    spin_until: producer
    duration: 5us
  - name: producer
    stream: s2
    at: 51370ns
    grid: 30
    block: 128
    registers: 32
    duration: 100us
