version: 1
arch: h100-sxm
seed: 1
streams:
  s0:
    priority: -2
  s1:
    priority: -2
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 48
    block: 32
    registers: 254
    shared_memory: 98304
    duration:
      min: 308us
      max: 1873us
  - name: k1
    stream: s0
    at: 44422ns
    grid: 151
    block: 384
    registers: 32
    duration:
      min: 660us
      max: 2261us
  - name: k2
    stream: s0
    at: 233738ns
    grid: 264
    block: 1024
    registers: 24
    shared_memory: 98304
    duration:
      min: 538us
      max: 1071us
  - name: k3
    stream: s1
    at: 436421ns
    grid: 531
    block: 192
    registers: 64
    shared_memory: 4096
    duration:
      min: 286us
      max: 1492us
  - name: k4
    stream: s1
    at: 641111ns
    grid: 75
    block: 1024
    registers: 56
    shared_memory: 1024
    duration:
      min: 487us
      max: 1024us
