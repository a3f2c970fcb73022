# The autoscaler's own scan interval, and its 30 s wait for GPU pods
apiVersion: gpuscale/v1
kind: Scenario
duration: 60s
autoscaler:
  flags: [--scan-interval=10s, --bypassed-scheduler-names=]
nodeGroups:
  - name: t4
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/infer.yaml}
  - {apply: manifests/train.yaml, at: 15s}
