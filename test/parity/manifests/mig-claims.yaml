apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: half}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: mig.nvidia.com
            selectors: [{cel: {expression: 'device.attributes["gpu.nvidia.com"].profile == "3g.20gb"'}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: halves}
spec:
  replicas: 10
  selector: {matchLabels: {app: halves}}
  template:
    metadata: {labels: {app: halves}}
    spec:
      resourceClaims: [{name: gpu, resourceClaimTemplateName: half}]
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 1}}
