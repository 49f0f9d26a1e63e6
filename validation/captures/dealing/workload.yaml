version: 1
arch: h100-sxm
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 3
    block: 32
    registers: 32
    duration: 20us
  - at: 82ns
    sync: device
  - name: k1
    stream: s0
    at: 30517ns
    grid: 11
    block: 32
    registers: 32
    duration: 20us
  - at: 30707ns
    sync: device
  - name: k2
    stream: s0
    at: 59461ns
    grid: 66
    block: 32
    registers: 32
    duration: 20us
  - at: 59516ns
    sync: device
  - name: k3
    stream: s0
    at: 89462ns
    grid: 132
    block: 32
    registers: 32
    duration: 20us
  - at: 89621ns
    sync: device
  - name: k4
    stream: s0
    at: 118021ns
    grid: 264
    block: 32
    registers: 32
    duration: 20us
  - at: 118064ns
    sync: device
  - name: k5
    stream: s0
    at: 147939ns
    grid: 400
    block: 32
    registers: 32
    duration: 20us
  - at: 148101ns
    sync: device
  - name: k6
    stream: s0
    at: 178345ns
    grid: 799
    block: 32
    registers: 32
    duration: 20us
  - at: 178403ns
    sync: device
