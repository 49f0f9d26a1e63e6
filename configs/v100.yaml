extends: sm_70
title: Tesla V100 SXM2
sms: 80                                # documented
clock_mhz: 1530                        # documented
layout:
  groups: 6                            # documented: GPCs; which SM is in which is assumed
copy:
  engines: 6                           # documented
  device_gb_per_s: 396                 # assumed: a read and a write at 88% of 900 GB/s
