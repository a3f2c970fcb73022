apiVersion: apps/v1
kind: Deployment
metadata: {name: whole-node}
spec:
  replicas: 4
  selector: {matchLabels: {app: whole-node}}
  template:
    metadata: {labels: {app: whole-node}}
    spec:
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 4, nvidia.com/gpu: 4}}
