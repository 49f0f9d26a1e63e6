# Do kernels on separate SMs still slow each other?
# Yes, if both stream from memory: the L2 and DRAM are shared.
arch: h100-sxm
partitions:
  left: {count: 64}
  right: {count: 68}
streams:
  s1: {partition: left}
  s2: {partition: right}
kernels:
  - name: a
    stream: s1
    grid: 256
    block: 256
    program: &stream
      repeat: 400
      body:
        - {op: ldg.128, name: load, count: 2, after: [sum], l2_hit: 0}
        - {op: fadd, name: sum, count: 8, chains: 4, after: [load]}
  - {name: b, stream: s2, at: 0us, grid: 272, block: 256, program: *stream}
