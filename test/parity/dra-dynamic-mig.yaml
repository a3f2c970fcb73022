# Dynamic MIG, from zero and back
apiVersion: gpuscale/v1
kind: Scenario
duration: 40s
autoscaler:
  version: "1.34"
  flags: [--enable-dynamic-resource-allocation, --feature-gates=DRAPartitionableDevices=true]
nodeGroups:
  - name: a100
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: A100-40GB, count: 2, expose: dra, mig: {strategy: dynamic}}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/mig-claims.yaml}
  - {at: 18s, scale: deployment/halves, replicas: 0}
