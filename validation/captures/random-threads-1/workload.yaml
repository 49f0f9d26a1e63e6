version: 1
arch: h100-sxm
seed: 1
kernels:
  - name: k0
    stream: s1
    at: 0ns
    grid: 217
    block: 192
    registers: 32
    duration:
      min: 234us
      max: 838us
  - name: k1
    stream: s1
    at: 122037ns
    grid: 553
    block: 768
    registers: 32
    duration:
      min: 761us
      max: 2104us
  - name: k2
    stream: s0
    at: 336077ns
    grid: 268
    block: 192
    registers: 32
    duration:
      min: 436us
      max: 856us
  - name: k3
    stream: s0
    at: 469344ns
    grid: 239
    block: 1024
    registers: 32
    duration:
      min: 760us
      max: 1903us
  - name: k4
    stream: s1
    at: 636766ns
    grid: 191
    block: 512
    registers: 32
    duration:
      min: 184us
      max: 1304us
