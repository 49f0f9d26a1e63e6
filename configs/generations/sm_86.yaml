# Ampere, compute capability 8.6.
extends: sm_80
compute_capability: "8.6"
sm:
  block_slots: 16                      # documented
  warp_slots: 48                       # documented
  carveout:
    steps: [0, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB]  # documented
    headroom_cap: 64KiB                # assumed
launch:
  shared_memory: 99KiB                 # documented
