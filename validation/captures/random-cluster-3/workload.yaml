version: 1
arch: h100-sxm
seed: 3
kernels:
  - name: k0
    stream: s2
    at: 0ns
    grid: 40
    block: 256
    registers: 64
    cluster: 4
    duration:
      min: 329us
      max: 1781us
  - name: k1
    stream: s4
    at: 76686ns
    grid: 402
    block: 256
    registers: 64
    shared_memory: 4096
    duration:
      min: 528us
      max: 1280us
  - name: k2
    stream: s5
    at: 324645ns
    grid: 351
    block: 128
    registers: 64
    shared_memory: 12288
    duration:
      min: 157us
      max: 846us
  - name: k3
    stream: s4
    at: 383683ns
    grid: 420
    block: 128
    registers: 40
    duration:
      min: 325us
      max: 1188us
  - name: k4
    stream: s2
    at: 474251ns
    grid: 12
    block: 512
    registers: 64
    shared_memory: 32768
    cluster: 2
    duration:
      min: 562us
      max: 1255us
