# Blackwell, compute capability 10.3.
extends: sm_100
compute_capability: "10.3"
