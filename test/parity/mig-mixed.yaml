# Static MIG, mixed strategy, two sizes
apiVersion: gpuscale/v1
kind: Scenario
duration: 20s
nodeGroups:
  - name: a100
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: A100-40GB, count: 2, mig: {strategy: mixed, profiles: {1g.5gb: 3, 3g.20gb: 1}}}
    boot: {delay: 2s}
steps:
  - {apply: manifests/mig-slices.yaml}
