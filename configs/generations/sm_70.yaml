# Volta, compute capability 7.0: shared memory and the L1 cache become one.
extends: sm_61
compute_capability: "7.0"
sm:
  carveout:
    steps: [0, 8KiB, 16KiB, 32KiB, 64KiB, 96KiB]  # documented
launch:
  registers_per_thread: 256            # documented: as allocated; the compiler stops at 255
  shared_memory: 96KiB                 # documented
layout:
  sms_per_tpc: 2                       # documented
  ties: even_odd                       # documented: in published measurements
dispatch:
  resident_kernels: 128                # documented
  priorities: 6                        # assumed, as on the H100
