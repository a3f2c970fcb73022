# Spot nodes are lost, and replaced
apiVersion: gpuscale/v1
kind: Scenario
duration: 30s
nodeGroups:
  - name: spot
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
    faults: [{kind: preempt, from: 12s}]
steps:
  - {apply: manifests/infer.yaml}
