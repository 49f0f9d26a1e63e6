# Turing, compute capability 7.5.
extends: sm_70
compute_capability: "7.5"
sm:
  block_slots: 16                      # documented
  warp_slots: 32                       # documented
  carveout:
    steps: [32KiB, 64KiB]              # documented
launch:
  shared_memory: 64KiB                 # documented
