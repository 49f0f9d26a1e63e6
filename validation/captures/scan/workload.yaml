version: 1
arch: h100-sxm
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 529
    block: 32
    registers: 32
    duration: 20us
  - at: 113ns
    sync: device
  - name: k1
    stream: s0
    at: 29912ns
    grid: 532
    block: 32
    registers: 32
    duration: 20us
  - at: 30us
    sync: device
  - name: k2
    stream: s0
    at: 60058ns
    grid: 533
    block: 32
    registers: 32
    duration: 20us
  - at: 60123ns
    sync: device
  - name: k3
    stream: s0
    at: 89701ns
    grid: 538
    block: 32
    registers: 32
    duration: 20us
  - at: 89753ns
    sync: device
