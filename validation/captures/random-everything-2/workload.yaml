version: 1
arch: h100-sxm
seed: 2
streams:
  s1:
    priority: -2
    non_blocking: true
kernels:
  - name: k0
    stream: s1
    at: 0ns
    grid: 58
    block: 1024
    registers: 56
    duration:
      min: 801us
      max: 2127us
  - name: k1
    stream: s1
    at: 57800ns
    after: [k0]
    grid: 181
    block: 128
    registers: 40
    shared_memory: 4096
    duration:
      min: 647us
      max: 1309us
  - name: k2
    stream: s1
    at: 301046ns
    grid: 247
    block: 128
    registers: 80
    carveout: 100
    duration:
      min: 827us
      max: 2127us
  - name: k3
    stream: s1
    at: 536640ns
    grid: 442
    block: 1024
    registers: 56
    shared_memory: 32768
    carveout: 100
    duration:
      min: 772us
      max: 1538us
  - name: k4
    stream: s1
    at: 715238ns
    grid: 46
    block: 32
    registers: 40
    duration:
      min: 181us
      max: 1971us
  - name: k5
    stream: s0
    at: 795304ns
    grid: 58
    block: 192
    registers: 254
    shared_memory: 4096
    duration:
      min: 609us
      max: 1381us
  - stream: s1
    at: 979773ns
    copy: to_device
    bytes: 59739
