# A stockout after two nodes
apiVersion: gpuscale/v1
kind: Scenario
duration: 35s
autoscaler:
  flags: [--expander=priority, --max-node-provision-time=12s, --initial-node-group-backoff-duration=1m]
nodeGroups:
  - name: first
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
    faults: [{kind: stockout, capacity: 2}]
  - name: second
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
cluster: manifests/priorities.yaml
steps:
  - {apply: manifests/whole-node.yaml}
