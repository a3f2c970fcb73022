# The same DaemonSet, with limits and no requests
apiVersion: gpuscale/v1
kind: Scenario
duration: 20s
nodeGroups:
  - name: small
    maxSize: 9
    resources: {cpu: 4, memory: 4Gi}
    boot: {delay: 2s, gpuDelay: 1s}
  - name: large
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    boot: {delay: 2s, gpuDelay: 1s}
cluster: manifests/agent-limits.yaml
steps:
  - {apply: manifests/web.yaml}
