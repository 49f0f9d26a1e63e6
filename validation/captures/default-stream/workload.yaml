version: 1
arch: h100-sxm
kernels:
  - name: left
    stream: s1
    at: 0ns
    grid: 20
    block: 256
    registers: 32
    duration: 200us
  - name: clear
    at: 4745ns
    grid: 1
    block: 256
    registers: 32
    duration: 5us
  - name: right
    stream: s2
    at: 9464ns
    grid: 20
    block: 256
    registers: 32
    duration: 200us
