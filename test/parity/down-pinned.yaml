# A bare pod and a minimum keep nodes
apiVersion: gpuscale/v1
kind: Scenario
duration: 25s
nodeGroups:
  - name: t4
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
    initialSize: 3
  - name: cpu
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    boot: {delay: 2s, gpuDelay: 1s}
    minSize: 1
    initialSize: 3
steps:
  - {apply: manifests/notebook.yaml}
