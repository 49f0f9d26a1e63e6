# Blackwell, compute capability 12.0.
extends: sm_110
compute_capability: "12.0"
sm:
  carveout:
    steps: [0, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB]  # documented
    headroom_cap: 64KiB                # assumed
launch:
  shared_memory: 99KiB                 # documented
  cluster: 8                           # documented
copy:
  engines: 2                           # documented
