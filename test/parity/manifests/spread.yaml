apiVersion: apps/v1
kind: Deployment
metadata: {name: spread}
spec:
  replicas: 12
  selector: {matchLabels: {app: spread}}
  template:
    metadata: {labels: {app: spread}}
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          minDomains: 3
          topologyKey: topology.kubernetes.io/zone
          whenUnsatisfiable: DoNotSchedule
          labelSelector: {matchLabels: {app: spread}}
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 1, nvidia.com/gpu: 2}}
