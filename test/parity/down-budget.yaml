# Four nodes with one pod each, held by a disruption budget
apiVersion: gpuscale/v1
kind: Scenario
duration: 25s
nodeGroups:
  - name: t4
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
    initialSize: 4
steps:
  - {apply: manifests/budget.yaml}
  - {apply: manifests/few.yaml}
