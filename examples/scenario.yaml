# A working day: a model server with a peak at noon, and a training run every two hours.
apiVersion: gpuscale/v1
kind: Scenario
nodeGroups: groups.yaml
cluster: [platform.yaml]
autoscaler:
  flags: [--scale-down-unneeded-time=10m]
steps:
  - {at: 0s, apply: infer.yaml}
  - {at: 30m, apply: train.yaml, runFor: 45m, every: 2h, times: 4}
  - {at: 3h, scale: deployment/infer, replicas: 40}
  - {at: 5h, scale: deployment/infer, replicas: 8}
  - {at: 8h, delete: infer.yaml}
expect:
  - pods.unscheduled == 0
  - workloads["default/job/train"].waitSeconds.p95 <= 180
