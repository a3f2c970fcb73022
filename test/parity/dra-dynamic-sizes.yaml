# Dynamic MIG, small instances after large ones
apiVersion: gpuscale/v1
kind: Scenario
duration: 35s
autoscaler:
  version: "1.34"
  flags: [--enable-dynamic-resource-allocation, --feature-gates=DRAPartitionableDevices=true]
nodeGroups:
  - name: a100
    maxSize: 9
    resources: {cpu: 32, memory: 128Gi}
    gpu: {model: A100-40GB, count: 2, expose: dra, mig: {strategy: dynamic}}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/mig-claims.yaml}
  - {apply: manifests/mixed-claims.yaml, at: 14s}
