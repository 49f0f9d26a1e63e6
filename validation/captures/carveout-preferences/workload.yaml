version: 1
arch: h100-sxm
kernels:
  - name: k0
    stream: s0
    at: 0ns
    grid: 132
    block: 32
    registers: 32
    carveout: 28
    duration: 70us
  - name: k1
    stream: s1
    at: 4907ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 20
    duration: 5us
  - at: 5019ns
    sync: device
  - name: k2
    stream: s0
    at: 79417ns
    grid: 132
    block: 32
    registers: 32
    carveout: 28
    duration: 70us
  - name: k3
    stream: s1
    at: 83934ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 43
    duration: 5us
  - at: 83982ns
    sync: device
  - name: k4
    stream: s0
    at: 164559ns
    grid: 132
    block: 32
    registers: 32
    carveout: 28
    duration: 70us
  - name: k5
    stream: s1
    at: 168548ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 85
    duration: 5us
  - at: 168599ns
    sync: device
  - name: k6
    stream: s0
    at: 250207ns
    grid: 132
    block: 32
    registers: 32
    carveout: 57
    duration: 70us
  - name: k7
    stream: s1
    at: 254269ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 20
    duration: 5us
  - at: 254319ns
    sync: device
  - name: k8
    stream: s0
    at: 335166ns
    grid: 132
    block: 32
    registers: 32
    carveout: 57
    duration: 70us
  - name: k9
    stream: s1
    at: 338302ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 43
    duration: 5us
  - at: 338354ns
    sync: device
  - name: k10
    stream: s0
    at: 415379ns
    grid: 132
    block: 32
    registers: 32
    carveout: 57
    duration: 70us
  - name: k11
    stream: s1
    at: 420276ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 85
    duration: 5us
  - at: 420324ns
    sync: device
  - name: k12
    stream: s0
    at: 494234ns
    grid: 132
    block: 32
    registers: 32
    carveout: 100
    duration: 70us
  - name: k13
    stream: s1
    at: 498115ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 20
    duration: 5us
  - at: 498166ns
    sync: device
  - name: k14
    stream: s0
    at: 581311ns
    grid: 132
    block: 32
    registers: 32
    carveout: 100
    duration: 70us
  - name: k15
    stream: s1
    at: 585902ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 43
    duration: 5us
  - at: 585954ns
    sync: device
  - name: k16
    stream: s0
    at: 667534ns
    grid: 132
    block: 32
    registers: 32
    carveout: 100
    duration: 70us
  - name: k17
    stream: s1
    at: 671502ns
    grid: 8
    block: 128
    registers: 32
    shared_memory: 7168
    carveout: 85
    duration: 5us
  - at: 671550ns
    sync: device
