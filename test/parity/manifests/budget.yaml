apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: few}
spec: {maxUnavailable: 0, selector: {matchLabels: {app: few}}}
