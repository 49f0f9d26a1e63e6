extends: sm_62
title: Jetson TX2
sms: 2                                 # documented
clock_mhz: 1300                        # documented
layout:
  groups: 1                            # documented
copy:
  device_gb_per_s: 26                  # assumed: a read and a write at 88% of 60 GB/s
