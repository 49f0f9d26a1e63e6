# Blackwell in Tegra, compute capability 11.0.
extends: sm_100
compute_capability: "11.0"
sm:
  block_slots: 24                      # documented
  warp_slots: 48                       # documented
  barriers: 24                         # documented
