# Kepler, compute capability 3.7.
extends: sm_35
compute_capability: "3.7"
sm:
  registers: 131072                    # documented
  carveout:
    steps: [112KiB]                    # documented: the default cache configuration
