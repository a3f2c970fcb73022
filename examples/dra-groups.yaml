apiVersion: gpuscale/v1
kind: NodeGroups
nodeGroups:
  - name: l4
    maxSize: 20
    pricePerHour: 4
    resources: {cpu: 48, memory: 192Gi}
    gpu: {model: L4, count: 4, expose: dra}
  - name: a100-mig
    maxSize: 10
    pricePerHour: 20
    resources: {cpu: 48, memory: 680Gi}
    gpu: {model: A100-80GB, count: 4, expose: dra, mig: {strategy: dynamic}}
    boot: {delay: 90s, gpuDelay: 30s}
