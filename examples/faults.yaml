# The cheap group runs out of stock, and later loses the node that it has.
apiVersion: gpuscale/v1
kind: Scenario
nodeGroups:
  - name: spot
    maxSize: 20
    pricePerHour: 1.2
    resources: {cpu: 48, memory: 192Gi}
    gpu: {model: L4, count: 4}
    boot: {delay: 90s}
    faults:
      - {kind: stockout, for: 1h, capacity: 1}
      - {kind: preempt, from: 2h}
  - name: on-demand
    maxSize: 20
    pricePerHour: 4
    resources: {cpu: 48, memory: 192Gi}
    gpu: {model: L4, count: 4}
    boot: {delay: 90s}
autoscaler: {policy: best}
duration: 3h
steps:
  - {apply: infer.yaml}
  - {at: 10m, scale: deployment/infer, replicas: 12}
