# Pods spread over three zones
apiVersion: gpuscale/v1
kind: Scenario
duration: 35s
nodeGroups:
  - name: t4
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
    zones: [a, b, c]
steps:
  - {apply: manifests/spread.yaml}
