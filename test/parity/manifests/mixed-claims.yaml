apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: seventh}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: mig.nvidia.com
            selectors: [{cel: {expression: 'device.attributes["gpu.nvidia.com"].profile == "1g.5gb"'}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: sevenths}
spec:
  replicas: 18
  selector: {matchLabels: {app: sevenths}}
  template:
    metadata: {labels: {app: sevenths}}
    spec:
      resourceClaims: [{name: gpu, resourceClaimTemplateName: seventh}]
      containers:
        - name: main
          image: none
          resources: {limits: {cpu: 100m}}
