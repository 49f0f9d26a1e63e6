version: 1
arch: h100-sxm
seed: 3
kernels:
  - name: k0
    stream: s3
    at: 0ns
    grid: 241
    block: 1024
    registers: 32
    duration:
      min: 581us
      max: 1696us
  - name: k1
    stream: s0
    at: 251101ns
    grid: 51
    block: 256
    registers: 32
    duration:
      min: 686us
      max: 2218us
  - name: k2
    stream: s0
    at: 463883ns
    grid: 20
    block: 128
    registers: 32
    duration:
      min: 409us
      max: 917us
  - name: k3
    stream: s4
    at: 684777ns
    grid: 55
    block: 192
    registers: 32
    duration:
      min: 666us
      max: 1244us
  - name: k4
    stream: s4
    at: 923473ns
    grid: 15
    block: 32
    registers: 32
    duration:
      min: 375us
      max: 1730us
  - name: k5
    stream: s2
    at: 1170061ns
    grid: 120
    block: 256
    registers: 32
    duration:
      min: 816us
      max: 2166us
