# How long does an urgent kernel wait behind a full GPU?
# It goes to the head of the queue but preempts nothing, so until the first block ends.
arch: h100-sxm
streams:
  serve: {priority: -5}
kernels:
  - {name: batch, stream: train, grid: 2000, block: 1024, duration: {min: 300us, max: 600us}}
  - {name: urgent, stream: serve, at: 50us, grid: 1, block: 1024, duration: 10us}
