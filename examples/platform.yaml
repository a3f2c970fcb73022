# What every node runs. It takes room on each, but keeps none from going.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: log-shipper, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: log-shipper}
  template:
    metadata:
      labels: {app: log-shipper}
    spec:
      tolerations: [{operator: Exists}]
      containers:
        - name: shipper
          image: log-shipper
          resources:
            requests: {cpu: 200m, memory: 300Mi}
