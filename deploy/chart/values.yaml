# The text of a node-group file: --set-file groups=groups.yaml
groups: |
  apiVersion: gpuscale/v1
  kind: NodeGroups
  nodeGroups:
    - name: t4
      maxSize: 10
      resources: {cpu: 8, memory: 32Gi}
      gpu: {model: T4, count: 4}
# The files that groups name as their `template`: --set-file 'templates.node\.yaml=node.yaml'
templates: {}

# Decide in the daemon, in place of cluster-autoscaler. It then serves gRPC to its own pod alone.
autoscale:
  enabled: false
  policy: best
  flags: []  # cluster-autoscaler's, such as --scale-down-unneeded-time=1m
# Serve cluster-autoscaler's gRPC expander on port 8087. Its callers are not authenticated.
expander:
  enabled: false
# Give fake GPUs to the nodes that have fake-gpu-operator's labels.
gpuOperator:
  enabled: false
  namespace: gpu-operator  # Of its ConfigMaps.
kubelet: builtin  # Or kwok, if you run its controller.
logFormat: text  # Or json.
extraArgs: []  # More options of `gpuscale serve`. They bring no permissions.

tls:
  source: helm  # Who makes the certificates: helm, cert-manager, or existing for your own.
  secretName: ""  # The daemon's Secret. Default: <release>-tls
  days: 3650  # How long new certificates last.

rbac:
  create: true
  faults: false  # Grant what faults need though no group has any, for `gpuscale fault add`.

image:
  repository: gpuscale
  tag: ""  # Default: the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []  # Their names.
replicas: 1  # One leads, and only it is ready.
resources:
  requests: {cpu: 100m, memory: 128Mi}
nodeSelector: {}
tolerations: []
priorityClassName: ""
podAnnotations: {}
