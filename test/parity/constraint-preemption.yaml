# Urgent pods preempt, and their victims get new nodes
apiVersion: gpuscale/v1
kind: Scenario
duration: 35s
autoscaler:
  flags: [--scale-down-enabled=false]
nodeGroups:
  - name: t4
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
    initialSize: 2
steps:
  - {apply: manifests/infer.yaml}
  - {apply: manifests/urgent.yaml, at: 12s}
