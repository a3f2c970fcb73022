# Short enough to play in real time: a Job gets three nodes, and they go again.
apiVersion: gpuscale/v1
kind: Scenario
nodeGroups:
  - name: a100
    maxSize: 8
    pricePerHour: 32.77
    resources: {cpu: 96, memory: 1152Gi}
    gpu: {model: A100-40GB, count: 8}
    boot: {delay: 1s}
autoscaler:
  flags:
    - --scan-interval=1s
    - --bypassed-scheduler-names=none
    - --scale-down-delay-after-add=0s
    - --scale-down-unneeded-time=2s
    - --unremovable-node-recheck-timeout=1s
    - --node-delete-delay-after-taint=0s
steps:
  - {apply: train.yaml, runFor: 3s}
expect:
  - pods.unscheduled == 0
  - groups["a100"].peak >= 3 && groups["a100"].final == 0
