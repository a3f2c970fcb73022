apiVersion: apps/v1
kind: Deployment
metadata: {name: small}
spec:
  replicas: 9
  selector: {matchLabels: {app: small}}
  template:
    metadata: {labels: {app: small}}
    spec:
      containers:
        - name: main
          image: none
          resources: {limits: {nvidia.com/mig-1g.5gb: 1}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: large}
spec:
  replicas: 5
  selector: {matchLabels: {app: large}}
  template:
    metadata: {labels: {app: large}}
    spec:
      containers:
        - name: main
          image: none
          resources: {limits: {nvidia.com/mig-3g.20gb: 1}}
