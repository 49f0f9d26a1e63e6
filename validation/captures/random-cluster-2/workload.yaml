version: 1
arch: h100-sxm
seed: 2
kernels:
  - name: k0
    stream: s1
    at: 0ns
    grid: 22
    block: 512
    registers: 56
    shared_memory: 4096
    cluster: 2
    duration:
      min: 346us
      max: 2052us
  - name: k1
    stream: s1
    at: 230621ns
    grid: 576
    block: 256
    registers: 168
    duration:
      min: 553us
      max: 1474us
  - name: k2
    stream: s2
    at: 367472ns
    grid: 2
    block: 512
    registers: 80
    cluster: 2
    duration:
      min: 585us
      max: 1475us
  - name: k3
    stream: s2
    at: 584457ns
    grid: 222
    block: 384
    registers: 80
    shared_memory: 49152
    duration:
      min: 732us
      max: 2336us
  - name: k4
    stream: s2
    at: 699735ns
    grid: 6
    block: 32
    registers: 64
    shared_memory: 32768
    cluster: 2
    duration:
      min: 439us
      max: 2137us
  - name: k5
    stream: s0
    at: 863727ns
    grid: 24
    block: 64
    registers: 64
    shared_memory: 49152
    duration:
      min: 722us
      max: 1351us
  - name: k6
    stream: s2
    at: 971516ns
    grid: 124
    block: 192
    registers: 80
    shared_memory: 49152
    cluster: 4
    duration:
      min: 826us
      max: 2228us
  - name: k7
    stream: s2
    at: 1019941ns
    grid: 57
    block: 32
    registers: 80
    duration:
      min: 740us
      max: 1758us
