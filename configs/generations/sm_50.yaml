# Maxwell, compute capability 5.0.
extends: sm_35
compute_capability: "5.0"
sm:
  block_slots: 32                      # documented
  carveout:
    steps: [64KiB]                     # documented
