apiVersion: apps/v1
kind: Deployment
metadata: {name: research}
spec:
  replicas: 5
  selector: {matchLabels: {app: research}}
  template:
    metadata: {labels: {app: research}}
    spec:
      nodeSelector: {team: research}
      tolerations: [{key: team, value: research}]
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 1, memory: 2Gi, nvidia.com/gpu: 1}}
