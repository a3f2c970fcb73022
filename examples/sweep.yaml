# How long should an idle node be kept?
apiVersion: gpuscale/v1
kind: Scenario
nodeGroups: groups.yaml
duration: 3d
steps:
  - apply: finetune.yaml
    arrivals: {perHour: 3, burst: 4, daily: {swing: 0.9}}
    runFor: {median: 15m, p95: 1h}
sweep:
  policy: [stock, best]
  flags:
    --scale-down-unneeded-time: [1m, 10m, 1h, 6h, 1d]
  seeds: [1, 2, 3]
