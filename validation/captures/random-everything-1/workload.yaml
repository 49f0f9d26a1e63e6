version: 1
arch: h100-sxm
seed: 1
streams:
  s3:
    priority: -2
  s1:
    non_blocking: true
kernels:
  - name: k0
    stream: s4
    at: 0ns
    grid: 360
    block: 384
    registers: 128
    shared_memory: 32768
    duration:
      min: 105us
      max: 999us
  - name: k1
    stream: s3
    at: 229946ns
    grid: 13
    block: 384
    registers: 128
    duration:
      min: 512us
      max: 1444us
  - name: k2
    stream: s4
    at: 406571ns
    after: [k0]
    grid: 453
    block: 512
    registers: 128
    shared_memory: 49152
    duration:
      min: 248us
      max: 768us
  - name: k3
    stream: s4
    at: 582328ns
    grid: 126
    block: 64
    registers: 96
    duration:
      min: 515us
      max: 1966us
  - name: k4
    stream: s1
    at: 752284ns
    grid: 9
    block: 32
    registers: 128
    duration:
      min: 467us
      max: 957us
  - stream: s0
    at: 864995ns
    sync: stream
  - name: k5
    stream: s4
    at: 1047814ns
    grid: 229
    block: 256
    registers: 254
    shared_memory: 98304
    duration:
      min: 110us
      max: 968us
