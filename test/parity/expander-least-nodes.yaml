# Three sizes, by least nodes
apiVersion: gpuscale/v1
kind: Scenario
duration: 45s
autoscaler:
  flags: [--bypassed-scheduler-names=, --expander=least-nodes]
nodeGroups:
  - name: small
    maxSize: 20
    resources: {cpu: 2, memory: 4Gi}
    gpu: {model: T4, count: 1}
    boot: {delay: 2s, gpuDelay: 1s}
    pricePerHour: 1.2
  - name: medium
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
    pricePerHour: 3
  - name: large
    maxSize: 9
    resources: {cpu: 64, memory: 256Gi}
    gpu: {model: T4, count: 8}
    boot: {delay: 2s, gpuDelay: 1s}
    pricePerHour: 9
steps:
  - {apply: manifests/infer.yaml}
