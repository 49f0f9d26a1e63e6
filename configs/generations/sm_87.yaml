# Ampere in Tegra, compute capability 8.7.
extends: sm_80
compute_capability: "8.7"
sm:
  block_slots: 16                      # documented
  warp_slots: 48                       # documented
