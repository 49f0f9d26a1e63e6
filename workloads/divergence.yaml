# Where does the time go when lanes diverge and one warp has extra work?
# A divergent warp runs both sides in turn, and the others wait for it at the barrier.
arch: h100-sxm
kernels:
  - name: uneven
    grid: 132
    block: 128
    program:
      repeat: 500
      body:
        - {lanes: 8, body: [{op: mufu, count: 8, chains: 1}], else: [{op: ffma, count: 32, chains: 2}]}
        - {warps: [0], repeat: 10, body: [{op: dfma, count: 8, chains: 1}]}
        - {op: bar}
