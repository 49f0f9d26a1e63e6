version: 1
arch: h100-sxm
seed: 3
streams:
  s0:
    priority: -2
  s1:
    priority: -2
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 155
    block: 64
    registers: 24
    shared_memory: 1024
    duration:
      min: 335us
      max: 1479us
  - name: k1
    stream: s1
    at: 251449ns
    grid: 149
    block: 256
    registers: 24
    shared_memory: 4096
    duration:
      min: 312us
      max: 946us
  - name: k2
    stream: s1
    at: 362568ns
    grid: 36
    block: 32
    registers: 254
    shared_memory: 12288
    duration:
      min: 725us
      max: 1889us
