version: 1
arch: h100-sxm
partitions:
  small:
    sms: [0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 32, 33, 34, 35, 36, 37, 38, 39, 48, 49, 50, 51, 52, 53, 54, 55]
  large:
    sms: [8, 9, 10, 11, 12, 13, 14, 15, 24, 25, 26, 27, 28, 29, 30, 31, 40, 41, 42, 43, 44, 45, 46, 47, 56, 57, 58, 59, 60, 61, 62, 63, 64, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86, 87, 88, 89, 90, 91, 92, 93, 94, 95, 96, 97, 98, 99, 100, 101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 129, 130, 131]
streams:
  train:
    partition: large
    non_blocking: true
  serve:
    partition: small
    non_blocking: true
kernels:
  - name: batch
    stream: train
    at: 0ns
    grid: 1500
    block: 512
    registers: 32
    duration:
      min: 80us
      max: 120us
  - name: model
    stream: serve
    at: 19801ns
    grid: 256
    block: 256
    registers: 32
    duration: 60us
  - name: model
    stream: serve
    at: 271159ns
    grid: 256
    block: 256
    registers: 32
    duration: 60us
  - name: model
    stream: serve
    at: 520689ns
    grid: 256
    block: 256
    registers: 32
    duration: 60us
  - name: model
    stream: serve
    at: 769880ns
    grid: 256
    block: 256
    registers: 32
    duration: 60us
