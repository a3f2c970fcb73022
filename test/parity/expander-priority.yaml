# By priority, spilling over a full group
apiVersion: gpuscale/v1
kind: Scenario
duration: 20s
autoscaler:
  flags: [--expander=priority]
nodeGroups:
  - name: first
    maxSize: 1
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
  - name: second
    maxSize: 2
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
  - name: third
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
cluster: manifests/priorities.yaml
steps:
  - {apply: manifests/whole-node.yaml}
