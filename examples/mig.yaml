# Twenty small model servers, each on one MIG instance that is cut when it is claimed.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: two-slices}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: mig.nvidia.com
            selectors:
              - cel:
                  expression: device.attributes["gpu.nvidia.com"].profile == "2g.20gb"
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: embed}
spec:
  replicas: 20
  selector:
    matchLabels: {app: embed}
  template:
    metadata:
      labels: {app: embed}
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
        - {key: kwok.x-k8s.io/node, operator: Exists}
      resourceClaims:
        - {name: gpu, resourceClaimTemplateName: two-slices}
      containers:
        - name: server
          image: example.com/embed
          resources:
            requests: {cpu: 2, memory: 8Gi}
            claims: [{name: gpu}]
