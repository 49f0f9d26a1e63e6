version: 1
arch: h100-sxm
seed: 1
kernels:
  - name: k0
    stream: s2
    at: 0ns
    grid: 217
    block: 192
    registers: 80
    duration:
      min: 447us
      max: 1422us
  - name: k1
    stream: s0
    at: 99078ns
    grid: 237
    block: 64
    registers: 168
    shared_memory: 4096
    duration:
      min: 577us
      max: 2221us
  - name: k2
    stream: s0
    at: 338818ns
    grid: 12
    block: 256
    registers: 254
    duration:
      min: 474us
      max: 1186us
  - name: k3
    stream: s1
    at: 443778ns
    grid: 52
    block: 1024
    registers: 32
    shared_memory: 1024
    duration:
      min: 178us
      max: 1601us
  - name: k4
    stream: s0
    at: 662400ns
    grid: 76
    block: 128
    registers: 24
    shared_memory: 49152
    duration:
      min: 101us
      max: 1517us
  - name: k5
    stream: s2
    at: 792533ns
    grid: 67
    block: 256
    registers: 64
    shared_memory: 12288
    duration:
      min: 721us
      max: 1851us
  - name: k6
    stream: s2
    at: 896432ns
    grid: 257
    block: 384
    registers: 32
    shared_memory: 32768
    duration:
      min: 131us
      max: 1138us
