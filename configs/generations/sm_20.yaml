# Fermi, compute capability 2.0: the first to run kernels side by side.
extends: sm_13
compute_capability: "2.0"
sm:
  subpartitions: 2                     # documented
  warp_slots: 48                       # documented
  registers: 32768                     # documented
  register_granule: 64                 # documented
  registers_per_block: false           # documented
  shared_memory_granule: 128           # documented
  carveout:
    steps: [48KiB]                     # documented: the default cache configuration
launch:
  threads: 1024                        # documented
  block: [1024, 1024, 64]              # documented
  grid: [65535, 65535, 65535]          # documented
  registers_per_thread: 63             # documented
  registers: 32768                     # documented
  shared_memory: 48KiB                 # documented
layout:
  sms_per_tpc: 1                       # documented
dispatch:
  policy: most_room                    # assumed
  resident_kernels: 16                 # documented
warps:
  policy: greedy_then_oldest           # assumed
  branch_latency: 18                   # assumed
  classes:
    fp32: {latency: 18, interval: 2}   # assumed
    fp16: {latency: 18, interval: 4}   # assumed
    integer: {latency: 18, interval: 2}  # assumed
    multiply: {latency: 18, interval: 4}  # assumed
    fp64: {latency: 22, interval: 16}  # assumed: a GeForce's rate
    tensor: {interval: 128}            # assumed
    uniform: {latency: 18, interval: 2}  # assumed
memory:
  l1_size: 16KiB                       # documented
