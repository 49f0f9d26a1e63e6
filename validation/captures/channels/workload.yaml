version: 1
arch: h100-sxm
kernels:
  - name: step1
    stream: s1
    at: 0ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step1
    stream: s1
    at: 4301ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step2
    stream: s2
    at: 14780ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step2
    stream: s2
    at: 30642ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step3
    stream: s3
    at: 48415ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step3
    stream: s3
    at: 52717ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step4
    stream: s4
    at: 57471ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step4
    stream: s4
    at: 63075ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step5
    stream: s5
    at: 68478ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step5
    stream: s5
    at: 72761ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step6
    stream: s6
    at: 78183ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step6
    stream: s6
    at: 81935ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step7
    stream: s7
    at: 87273ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step7
    stream: s7
    at: 91553ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step8
    stream: s8
    at: 95623ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: step8
    stream: s8
    at: 101712ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
  - name: late
    stream: s9
    at: 108161ns
    grid: 1
    block: 128
    registers: 32
    duration: 500us
