# More `amd.com/gpu` pods than the group can take
apiVersion: gpuscale/v1
kind: Scenario
duration: 20s
nodeGroups:
  - name: mi300x
    maxSize: 3
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: MI300X, count: 8}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/amd.yaml}
