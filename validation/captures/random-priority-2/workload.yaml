version: 1
arch: h100-sxm
seed: 2
streams:
  s0:
    priority: -1
  s3:
    priority: -1
  s1:
    priority: -2
  s5:
    priority: -2
kernels:
  - name: k0
    stream: s2
    at: 0ns
    grid: 9
    block: 1024
    registers: 24
    duration:
      min: 849us
      max: 1728us
  - name: k1
    stream: s0
    at: 180332ns
    grid: 58
    block: 256
    registers: 64
    shared_memory: 49152
    duration:
      min: 191us
      max: 1899us
  - name: k2
    stream: s3
    at: 336352ns
    grid: 179
    block: 32
    registers: 168
    shared_memory: 1024
    duration:
      min: 542us
      max: 1006us
  - name: k3
    stream: s2
    at: 583212ns
    grid: 62
    block: 64
    registers: 128
    shared_memory: 4096
    duration:
      min: 278us
      max: 1406us
