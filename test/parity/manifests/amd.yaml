apiVersion: apps/v1
kind: Deployment
metadata: {name: amd}
spec:
  replicas: 30
  selector: {matchLabels: {app: amd}}
  template:
    metadata: {labels: {app: amd}}
    spec:
      containers:
        - name: main
          image: none
          resources: {limits: {amd.com/gpu: 1}}
