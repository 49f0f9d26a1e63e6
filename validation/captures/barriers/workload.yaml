version: 1
arch: h100-sxm
kernels:
  - name: a
    at: 0ns
    grid: [30, 20, 1]
    block: [8, 4, 1]
    registers: 32
    barriers: 16
    duration:
      min: 50us
      max: 450us
