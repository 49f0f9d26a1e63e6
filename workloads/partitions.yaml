# What if this model gets 32 SMs, and a batch job the rest?
# Green contexts keep the two apart, so neither waits for the other.
arch: h100-sxm
partitions:
  small: {count: 32}
  large: {count: 100}
streams:
  train: {partition: large}
  serve: {partition: small}
kernels:
  - {name: batch, stream: train, grid: 4000, block: 512, duration: {min: 80us, max: 120us}}
  - {name: model, stream: serve, at: 20us, repeat: 4, every: 250us, grid: 256, block: 256, duration: 60us}
