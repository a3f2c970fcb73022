# A week of jobs that come mostly by day, held to a budget and to an earlier run.
apiVersion: gpuscale/v1
kind: Scenario
nodeGroups: groups.yaml
cluster: [platform.yaml]
duration: 7d
steps:
  - apply: finetune.yaml
    arrivals: {perHour: 20, daily: {swing: 0.9, peakAt: 14h}}
    runFor: {median: 30m, p95: 2h}
  - apply: train.yaml
    arrivals: {perHour: 0.1, for: 6d, burst: 2}
    runFor: {min: 30m, max: 90m}
expect:
  - workloads["default/job/finetune"].waitSeconds.p95 <= 120
  - groups["l4"].peak <= 15
  - cost <= baseline.cost * 1.05
