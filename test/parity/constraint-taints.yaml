# A tainted group, a selector, and a CPU group
apiVersion: gpuscale/v1
kind: Scenario
duration: 20s
nodeGroups:
  - name: research
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: T4, count: 4}
    boot: {delay: 2s, gpuDelay: 1s}
    labels: {team: research}
    taints: [{key: team, value: research, effect: NoSchedule}]
  - name: cpu
    maxSize: 9
    resources: {cpu: 8, memory: 16Gi}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/research.yaml}
  - {apply: manifests/web.yaml}
