apiVersion: apps/v1
kind: Deployment
metadata: {name: few}
spec:
  replicas: 4
  selector: {matchLabels: {app: few}}
  template:
    metadata: {labels: {app: few}}
    spec:
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 1, memory: 2Gi, nvidia.com/gpu: 1}}
