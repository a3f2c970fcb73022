apiVersion: apps/v1
kind: Deployment
metadata: {name: infer}
spec:
  replicas: 10
  selector: {matchLabels: {app: infer}}
  template:
    metadata: {labels: {app: infer}}
    spec:
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 1, memory: 2Gi, nvidia.com/gpu: 1}}
