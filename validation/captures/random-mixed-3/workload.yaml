version: 1
arch: h100-sxm
seed: 3
kernels:
  - name: k0
    stream: s1
    at: 0ns
    grid: 50
    block: 32
    registers: 56
    duration:
      min: 118us
      max: 729us
  - name: k1
    stream: s1
    at: 228333ns
    grid: 222
    block: 384
    registers: 80
    shared_memory: 98304
    duration:
      min: 285us
      max: 1993us
  - name: k2
    stream: s1
    at: 273626ns
    grid: 309
    block: 192
    registers: 168
    duration:
      min: 391us
      max: 1791us
  - name: k3
    stream: s1
    at: 391241ns
    grid: 4
    block: 128
    registers: 32
    shared_memory: 12288
    duration:
      min: 279us
      max: 776us
  - name: k4
    stream: s0
    at: 631964ns
    grid: 63
    block: 384
    registers: 40
    shared_memory: 4096
    duration:
      min: 353us
      max: 981us
