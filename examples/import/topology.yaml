# Values for fake-gpu-operator's chart.
topology:
  migStrategy: none
  nodePools:
    small: {gpuProduct: Tesla-T4, gpuCount: 2, gpuMemory: 15360}
    large: {gpuProduct: NVIDIA-A100-SXM4-80GB, gpuCount: 8, gpuMemory: 81920}
