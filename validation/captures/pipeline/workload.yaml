version: 1
arch: h100-sxm
kernels:
  - name: upload
    stream: even
    at: 0ns
    copy: to_device
    bytes: 8388608
  - name: filter
    stream: even
    at: 5287ns
    grid: 264
    block: 256
    registers: 32
    duration: 700us
  - name: download
    stream: even
    at: 15447ns
    copy: to_host
    bytes: 8388608
  - name: upload
    stream: odd
    at: 20062ns
    copy: to_device
    bytes: 8388608
  - name: filter
    stream: odd
    at: 24968ns
    grid: 264
    block: 256
    registers: 32
    duration: 700us
  - name: download
    stream: odd
    at: 30326ns
    copy: to_host
    bytes: 8388608
  - name: upload
    stream: even
    at: 33345ns
    copy: to_device
    bytes: 8388608
  - name: filter
    stream: even
    at: 37711ns
    grid: 264
    block: 256
    registers: 32
    duration: 700us
  - name: download
    stream: even
    at: 40802ns
    copy: to_host
    bytes: 8388608
  - name: upload
    stream: odd
    at: 43567ns
    copy: to_device
    bytes: 8388608
  - name: filter
    stream: odd
    at: 47476ns
    grid: 264
    block: 256
    registers: 32
    duration: 700us
  - name: download
    stream: odd
    at: 50465ns
    copy: to_host
    bytes: 8388608
  - name: upload
    stream: even
    at: 52974ns
    copy: to_device
    bytes: 8388608
  - name: filter
    stream: even
    at: 57198ns
    grid: 264
    block: 256
    registers: 32
    duration: 700us
  - name: download
    stream: even
    at: 59839ns
    copy: to_host
    bytes: 8388608
  - name: upload
    stream: odd
    at: 62497ns
    copy: to_device
    bytes: 8388608
  - name: filter
    stream: odd
    at: 67099ns
    grid: 264
    block: 256
    registers: 32
    duration: 700us
  - name: download
    stream: odd
    at: 69630ns
    copy: to_host
    bytes: 8388608
  - at: 69686ns
    sync: device
