# DRA claims for whole cards, from zero and back
apiVersion: gpuscale/v1
kind: Scenario
duration: 40s
nodeGroups:
  - name: l4
    maxSize: 9
    resources: {cpu: 8, memory: 32Gi}
    gpu: {model: L4, count: 4, expose: dra}
    boot: {delay: 2s, gpuDelay: 1s}
steps:
  - {apply: manifests/card-claims.yaml}
  - {at: 18s, scale: deployment/cards, replicas: 0}
