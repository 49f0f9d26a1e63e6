# Do my copies hide behind my kernels?
# With two streams, one uploads while the other computes; only the first upload and last download are exposed.
arch: a100-sxm
kernels:
  - repeat: 3
    kernels:
      - {name: upload, stream: even, copy: to_device, bytes: 8MB}
      - {name: filter, stream: even, grid: 864, block: 256, duration: 700us}
      - {name: download, stream: even, copy: to_host, bytes: 8MB}
      - {name: upload, stream: odd, copy: to_device, bytes: 8MB}
      - {name: filter, stream: odd, grid: 864, block: 256, duration: 700us}
      - {name: download, stream: odd, copy: to_host, bytes: 8MB}
  - {sync: device}
