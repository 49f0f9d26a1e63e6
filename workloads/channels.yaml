# Why does the ninth stream wait for the first?
# There are 8 channels, and the first stream's second kernel is stuck at the head of the one that they share.
arch: h100-sxm
kernels:
  - {name: step1, stream: s1, grid: 1, block: 128, duration: 500us, repeat: 2}
  - {name: step2, stream: s2, grid: 1, block: 128, duration: 500us, repeat: 2}
  - {name: step3, stream: s3, grid: 1, block: 128, duration: 500us, repeat: 2}
  - {name: step4, stream: s4, grid: 1, block: 128, duration: 500us, repeat: 2}
  - {name: step5, stream: s5, grid: 1, block: 128, duration: 500us, repeat: 2}
  - {name: step6, stream: s6, grid: 1, block: 128, duration: 500us, repeat: 2}
  - {name: step7, stream: s7, grid: 1, block: 128, duration: 500us, repeat: 2}
  - {name: step8, stream: s8, grid: 1, block: 128, duration: 500us, repeat: 2}
  - {name: late, stream: s9, grid: 1, block: 128, duration: 500us}
