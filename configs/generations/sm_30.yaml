# Kepler, compute capability 3.0.
extends: sm_20
compute_capability: "3.0"
sm:
  subpartitions: 4                     # documented
  block_slots: 16                      # documented
  warp_slots: 64                       # documented
  registers: 65536                     # documented
  register_granule: 256                # documented
  shared_memory_granule: 256           # documented
launch:
  grid: [2147483647, 65535, 65535]     # documented
  registers: 65536                     # documented
  warp_granule: 4                      # documented
copy:
  host_gb_per_s: 12                    # assumed: what PCIe 3.0 delivers
