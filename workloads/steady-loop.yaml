# How long does a full H100 take for ten billion warp instructions?
# Each subpartition issues one per cycle. The answer comes at once, because steady loops are fast-forwarded.
arch: h100-sxm
kernels:
  - {name: fma, grid: 1056, block: 256, program: {repeat: 4624, body: [{op: ffma, count: 256, chains: 4}]}}
