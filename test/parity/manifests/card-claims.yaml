apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: card}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.nvidia.com
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cards}
spec:
  replicas: 10
  selector: {matchLabels: {app: cards}}
  template:
    metadata: {labels: {app: cards}}
    spec:
      resourceClaims: [{name: gpu, resourceClaimTemplateName: card}]
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 1}}
