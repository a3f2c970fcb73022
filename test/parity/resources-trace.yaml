# Bare pods from a CSV trace
apiVersion: gpuscale/v1
kind: Scenario
duration: 50s
nodeGroups:
  - name: t4
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - trace: manifests/tasks.csv
    columns: {name: task, arrival: submitted, runFor: seconds, cpu: cpus, gpus: gpus}
