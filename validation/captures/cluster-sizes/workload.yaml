version: 1
arch: h100-sxm
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 80
    block: 256
    registers: 32
    cluster: 2
    duration: 20us
  - at: 120ns
    sync: device
  - name: k1
    stream: s0
    at: 36261ns
    grid: 90
    block: 256
    registers: 32
    cluster: 3
    duration: 20us
  - at: 36357ns
    sync: device
  - name: k2
    stream: s0
    at: 67295ns
    grid: 80
    block: 256
    registers: 32
    cluster: 4
    duration: 20us
  - at: 67360ns
    sync: device
  - name: k3
    stream: s0
    at: 96962ns
    grid: 100
    block: 256
    registers: 32
    cluster: 5
    duration: 20us
  - at: 97025ns
    sync: device
  - name: k4
    stream: s0
    at: 126572ns
    grid: 160
    block: 256
    registers: 32
    cluster: 8
    duration: 20us
  - at: 126621ns
    sync: device
  - name: k5
    stream: s0
    at: 158448ns
    grid: 144
    block: 256
    registers: 32
    cluster: 16
    duration: 20us
  - at: 158513ns
    sync: device
