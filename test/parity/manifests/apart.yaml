apiVersion: apps/v1
kind: Deployment
metadata: {name: apart}
spec:
  replicas: 5
  selector: {matchLabels: {app: apart}}
  template:
    metadata: {labels: {app: apart}}
    spec:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: apart}}}
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 1, memory: 2Gi, nvidia.com/gpu: 1}}
