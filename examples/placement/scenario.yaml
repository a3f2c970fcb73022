# Three masters that need no GPU, eight workers of two GPUs each, and later a pod that needs a whole
# node. Without `schedulers`, the workers spread over all four GPU nodes and that pod never starts.
apiVersion: gpuscale/v1
kind: Scenario
nodeGroups:
  - {name: cpu, minSize: 3, maxSize: 3, resources: {cpu: 16, memory: 64Gi}}
  - name: a100
    minSize: 4
    maxSize: 4
    resources: {cpu: 96, memory: 1152Gi}
    gpu: {model: A100-40GB, count: 8}
schedulers:
  volcano: volcano.conf
steps:
  - {at: 0s, apply: training.yaml}
  - {at: 10m, apply: whole-node.yaml, runFor: 1h}
