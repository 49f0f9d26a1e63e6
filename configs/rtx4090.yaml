extends: sm_89
title: GeForce RTX 4090
sms: 128                               # documented
clock_mhz: 2520                        # documented
layout:
  groups: 11                           # documented: GPCs; which SM is in which is assumed
copy:
  device_gb_per_s: 444                 # assumed: a read and a write at 88% of 1,008 GB/s
