# Time-sliced cards
apiVersion: gpuscale/v1
kind: Scenario
duration: 20s
nodeGroups:
  - name: t4
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 1, timeSlices: 4}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/infer.yaml}
