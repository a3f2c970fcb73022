# A group's own unneeded time
apiVersion: gpuscale/v1
kind: Scenario
duration: 25s
nodeGroups:
  - name: quick
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    boot: {delay: 2s, gpuDelay: 1s}
    initialSize: 2
  - name: slow
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    boot: {delay: 2s, gpuDelay: 1s}
    initialSize: 2
    autoscaling: {scaleDownUnneededTime: 10m}
steps:
  - {apply: manifests/web.yaml}
  - {at: 5s, delete: manifests/web.yaml}
