version: 1
arch: h100-sxm
seed: 1
kernels:
  - name: k0
    stream: s4
    at: 0ns
    grid: 136
    block: 512
    registers: 24
    shared_memory: 98304
    cluster: 4
    duration:
      min: 132us
      max: 1208us
  - name: k1
    stream: s1
    at: 45468ns
    grid: 59
    block: 32
    registers: 168
    shared_memory: 4096
    duration:
      min: 282us
      max: 1905us
  - name: k2
    stream: s3
    at: 105569ns
    grid: 70
    block: 768
    registers: 32
    shared_memory: 98304
    cluster: 2
    duration:
      min: 276us
      max: 1037us
  - name: k3
    stream: s1
    at: 195041ns
    grid: 72
    block: 256
    registers: 32
    shared_memory: 12288
    cluster: 8
    duration:
      min: 291us
      max: 1106us
  - name: k4
    stream: s3
    at: 387536ns
    grid: 12
    block: 32
    registers: 168
    shared_memory: 4096
    cluster: 2
    duration:
      min: 164us
      max: 972us
