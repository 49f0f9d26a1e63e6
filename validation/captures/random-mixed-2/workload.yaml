version: 1
arch: h100-sxm
seed: 2
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 239
    block: 96
    registers: 128
    shared_memory: 49152
    duration:
      min: 772us
      max: 1774us
  - name: k1
    stream: s1
    at: 57079ns
    grid: 102
    block: 512
    registers: 56
    duration:
      min: 353us
      max: 1002us
  - name: k2
    stream: s0
    at: 262958ns
    grid: 10
    block: 96
    registers: 64
    duration:
      min: 228us
      max: 1083us
  - name: k3
    stream: s1
    at: 314675ns
    grid: 170
    block: 128
    registers: 128
    shared_memory: 49152
    duration:
      min: 597us
      max: 2352us
