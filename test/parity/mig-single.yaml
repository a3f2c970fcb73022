# Static MIG, single strategy
apiVersion: gpuscale/v1
kind: Scenario
duration: 35s
nodeGroups:
  - name: a100
    maxSize: 9
    resources: {cpu: 16, memory: 64Gi}
    gpu: {model: A100-40GB, count: 1, mig: {strategy: single, profiles: {1g.5gb: 7}}}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/infer.yaml}
  - {at: 15s, scale: deployment/infer, replicas: 0}
