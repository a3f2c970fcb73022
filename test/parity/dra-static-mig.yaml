# DRA claims for static MIG devices
apiVersion: gpuscale/v1
kind: Scenario
duration: 25s
nodeGroups:
  - name: a100
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: A100-40GB, count: 2, expose: dra, mig: {profiles: {3g.20gb: 2}}}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/mig-claims.yaml}
