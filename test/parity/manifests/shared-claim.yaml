apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: shared}
spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: gpu.nvidia.com}}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sharers}
spec:
  replicas: 5
  selector: {matchLabels: {app: sharers}}
  template:
    metadata: {labels: {app: sharers}}
    spec:
      resourceClaims: [{name: gpu, resourceClaimName: shared}]
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 3}}
