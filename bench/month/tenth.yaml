# A tenth of million.yaml, in pods and in nodes.
apiVersion: gpuscale/v1
kind: Scenario
duration: 30d
nodeGroups:
  - name: v100
    maxSize: 2000
    pricePerHour: 25
    resources: {cpu: 96, memory: 768Gi}
    gpu: {model: V100, count: 8}
    boot: {delay: 90s, gpuDelay: 30s}
steps:
  - &stream
    apply: gpus-1.yaml
    arrivals: {perHour: 35, daily: {swing: 0.9}}
    times: 25000
    runFor: {mean: 22h}
  - {<<: *stream, apply: gpus-2.yaml}
  - {<<: *stream, apply: gpus-4.yaml}
  - {<<: *stream, apply: gpus-8.yaml}
