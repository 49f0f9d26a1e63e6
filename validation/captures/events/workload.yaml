version: 1
arch: h100-sxm
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 20
    block: 128
    registers: 32
    duration: 50us
  - name: k1
    stream: s1
    at: 12745ns
    after: [k0]
    grid: 20
    block: 128
    registers: 32
    duration: 50us
  - name: k2
    stream: s2
    at: 17795ns
    after: [k1]
    grid: 20
    block: 128
    registers: 32
    duration: 50us
  - name: k3
    stream: s0
    at: 23229ns
    after: [k2]
    grid: 20
    block: 128
    registers: 32
    duration: 50us
  - name: k4
    stream: s1
    at: 27974ns
    after: [k3]
    grid: 20
    block: 128
    registers: 32
    duration: 50us
  - name: k5
    stream: s2
    at: 33295ns
    after: [k4]
    grid: 20
    block: 128
    registers: 32
    duration: 50us
  - name: k6
    stream: s0
    at: 38575ns
    after: [k5]
    grid: 20
    block: 128
    registers: 32
    duration: 50us
  - name: k7
    stream: s1
    at: 43313ns
    after: [k6]
    grid: 20
    block: 128
    registers: 32
    duration: 50us
