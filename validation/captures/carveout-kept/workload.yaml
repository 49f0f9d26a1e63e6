version: 1
arch: h100-sxm
kernels:
  - name: a
    stream: s1
    at: 0ns
    grid: 66
    block: 256
    registers: 128
    duration: 60us
  - name: b
    stream: s2
    at: 22324ns
    grid: 132
    block: 768
    registers: 56
    duration:
      min: 200us
      max: 400us
  - name: c
    stream: s3
    at: 121164ns
    grid: 66
    block: 32
    registers: 32
    duration: 20us
