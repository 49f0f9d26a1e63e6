# On one SM, do warps of two kernels issue in the same cycle?
# Yes: each block of 64 threads gets two subpartitions of its own. Try --issue-table 0:1000-1010.
arch: h100-sxm
partitions:
  one: {sms: [0]}
streams:
  s1: {partition: one}
  s2: {partition: one}
kernels:
  - {name: a, stream: s1, at: 0us, grid: 1, block: 64, program: &loop {repeat: 200, body: [{op: ffma, count: 256, chains: 4}]}}
  - {name: b, stream: s2, at: 0us, grid: 1, block: 64, program: *loop}
