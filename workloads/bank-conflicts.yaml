# What does a column-wise read of a shared-memory tile cost?
# All 32 lanes hit one bank, so it takes 32 passes. A stride of 132 bytes takes one.
arch: h100-sxm
kernels:
  - name: columns
    grid: 528
    block: 256
    shared_memory: 4KB
    program:
      repeat: 100
      body:
        - {op: sts, count: 4}
        - {op: bar}
        - {op: lds, name: read, count: 4, stride: 128}
        - {op: ffma, count: 16, chains: 4, after: [read]}
        - {op: bar}
