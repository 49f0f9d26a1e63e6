# Hopper, compute capability 9.0: clusters.
extends: sm_80
compute_capability: "9.0"
sm:
  barriers: 64                         # documented
  cluster_block_slots: 8               # measured
  carveout:
    steps: [0, 8KiB, 16KiB, 32KiB, 64KiB, 100KiB, 132KiB, 164KiB, 196KiB, 228KiB]  # documented
    headroom: 2                        # fitted
    headroom_cap: 132KiB               # fitted
    small_blocks: 4                    # fitted
launch:
  shared_memory: 227KiB                # documented
  cluster: 16                          # documented: above 8 by opting in
layout:
  partition_granule: 8                 # documented
  least_partition: 8                   # documented
copy:
  engines: 3                           # documented
  host_gb_per_s: 50                    # assumed: what PCIe 5.0 delivers
