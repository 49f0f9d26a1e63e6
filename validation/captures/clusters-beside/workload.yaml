version: 1
arch: h100-sxm
kernels:
  - name: a
    stream: s1
    at: 0ns
    grid: 40
    block: 32
    registers: 32
    carveout: 100
    duration: 200us
  - name: b
    stream: s2
    at: 43288ns
    grid: 96
    block: 256
    registers: 32
    carveout: 100
    cluster: 4
    duration: 50us
