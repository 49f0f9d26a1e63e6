version: 1
arch: h100-sxm
kernels:
  - name: a
    stream: s0
    at: 0ns
    grid: 660
    block: 32
    registers: 32
    shared_memory: 44032
    carveout: 100
    duration: [30us, 30us, 300us, 300us, 30us, 30us, 300us, 300us, 30us, 30us, 300us, 300us, 300us, 30us, 30us, 30us, 300us, 30us, 30us, 30us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 30us, 30us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 30us, 300us, 30us, 30us, 300us, 300us, 30us, 30us, 300us, 300us, 30us, 300us, 30us, 300us, 30us, 30us, 300us, 300us, 300us, 30us, 30us, 30us, 300us, 300us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 30us, 30us, 300us, 300us, 300us, 30us, 30us, 300us, 300us, 300us, 30us, 300us, 300us, 300us, 300us, 30us, 300us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 300us, 30us, 300us, 30us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 30us, 30us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 30us, 30us, 30us, 300us, 30us, 300us, 30us, 300us, 30us, 300us, 30us, 30us, 300us, 300us, 30us, 300us, 30us, 30us, 300us, 30us, 300us, 300us, 30us, 30us, 30us, 30us, 300us, 30us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 30us, 30us, 30us, 300us, 300us, 30us, 30us, 300us, 300us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 300us, 300us, 30us, 300us, 30us, 30us, 30us, 30us, 30us, 30us, 300us, 30us, 30us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 30us, 300us, 300us, 30us, 30us, 30us, 30us, 30us, 30us, 30us, 300us, 30us, 30us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 300us, 30us, 30us, 30us, 300us, 30us, 30us, 30us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 30us, 30us, 300us, 30us, 300us, 30us, 300us, 30us, 30us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 30us, 300us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 300us, 300us, 300us, 30us, 30us, 30us, 30us, 30us, 30us, 300us, 30us, 30us, 30us, 30us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 30us, 300us, 300us, 30us, 300us, 30us, 30us, 30us, 300us, 300us, 300us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 300us, 30us, 30us, 300us, 30us, 300us, 300us, 30us, 300us, 300us, 30us, 300us, 30us, 300us, 30us, 300us, 30us, 300us, 30us, 30us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 300us, 30us, 30us, 30us, 30us, 300us, 300us, 30us, 300us, 300us, 300us, 30us, 30us, 300us, 300us, 300us, 300us, 300us, 30us, 30us, 300us, 300us, 30us, 300us, 30us, 300us, 30us, 300us, 30us, 300us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 30us, 300us, 30us, 30us, 30us, 300us, 300us, 30us, 30us, 30us, 300us, 300us, 300us, 30us, 300us, 300us, 300us, 30us, 30us, 30us, 30us, 300us, 300us, 30us, 300us, 300us, 300us, 30us, 30us, 30us, 300us, 300us, 30us, 300us, 300us, 300us, 300us, 30us, 300us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 30us, 30us, 300us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 30us, 300us, 300us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 30us, 30us, 30us, 30us, 300us, 30us, 300us, 30us, 30us, 30us, 30us, 300us, 30us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 30us, 30us, 30us, 30us, 300us, 30us, 30us, 30us, 300us, 30us, 300us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 30us, 300us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 300us, 300us, 30us, 30us, 30us, 300us, 300us, 30us, 300us, 30us, 30us, 30us, 30us, 30us, 300us, 30us, 30us, 30us, 30us, 30us, 300us, 300us, 30us, 30us, 30us, 300us, 300us, 300us, 300us, 30us, 30us, 30us, 300us, 30us, 300us, 300us, 30us, 30us, 30us, 30us, 300us, 300us, 30us, 30us, 300us, 30us, 300us, 30us, 30us, 300us, 300us, 300us, 300us, 300us, 30us, 300us, 30us, 300us, 300us, 300us, 30us, 30us, 300us, 30us, 30us, 30us, 30us, 30us, 30us, 30us, 30us, 300us, 30us, 30us, 300us, 30us, 300us, 300us, 300us, 300us, 30us, 300us, 300us, 300us, 30us, 300us, 30us]
  - name: b
    stream: s1
    at: 60766ns
    grid: 132
    block: 32
    registers: 32
    shared_memory: 19456
    carveout: 100
    duration: 200us
  - name: c
    stream: s2
    at: 101615ns
    grid: 300
    block: 32
    registers: 32
    shared_memory: 35840
    carveout: 100
    duration: 100us
