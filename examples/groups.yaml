# Three kinds of machine. The prices are made up, and in no particular currency.
apiVersion: gpuscale/v1
kind: NodeGroups
nodeGroups:
  - name: cpu
    minSize: 1
    maxSize: 10
    pricePerHour: 0.70
    resources: {cpu: 16, memory: 64Gi}
    reserved: {cpu: 200m, memory: 2Gi}
    boot: {delay: 40s}

  - name: l4
    maxSize: 20
    pricePerHour: 4.00
    resources: {cpu: 48, memory: 192Gi}
    reserved: {cpu: 300m, memory: 4Gi}
    gpu: {model: L4, count: 4}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    boot: {delay: 60s, gpuDelay: 20s}

  - name: a100
    maxSize: 8
    pricePerHour: 32.77
    resources: {cpu: 96, memory: 1152Gi}
    reserved: {cpu: 500m, memory: 8Gi}
    gpu: {model: A100-40GB, count: 8}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    boot: {delay: 90s, gpuDelay: 30s}
