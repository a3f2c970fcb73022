# Five pods that share one claim
apiVersion: gpuscale/v1
kind: Scenario
duration: 20s
nodeGroups:
  - name: l4
    maxSize: 9
    resources: {cpu: 16, memory: 64Gi}
    gpu: {model: L4, count: 4, expose: dra}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/shared-claim.yaml}
