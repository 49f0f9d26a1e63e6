version: 1
arch: h100-sxm
seed: 2
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 36
    block: 32
    registers: 32
    duration:
      min: 313us
      max: 1815us
  - name: k1
    stream: s2
    at: 246637ns
    grid: 167
    block: 512
    registers: 32
    duration:
      min: 826us
      max: 1423us
  - name: k2
    stream: s3
    at: 389462ns
    grid: 243
    block: 384
    registers: 32
    duration:
      min: 678us
      max: 1078us
  - name: k3
    stream: s2
    at: 634956ns
    grid: 3
    block: 128
    registers: 32
    duration:
      min: 711us
      max: 1741us
  - name: k4
    stream: s3
    at: 784798ns
    grid: 30
    block: 512
    registers: 32
    duration:
      min: 595us
      max: 1452us
  - name: k5
    stream: s2
    at: 951489ns
    grid: 6
    block: 256
    registers: 32
    duration:
      min: 793us
      max: 1886us
  - name: k6
    stream: s1
    at: 1007035ns
    grid: 226
    block: 96
    registers: 32
    duration:
      min: 896us
      max: 1560us
