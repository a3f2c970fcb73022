# Six workers of four A100s each: three nodes.
apiVersion: batch/v1
kind: Job
metadata: {name: train}
spec:
  parallelism: 6
  completions: 6
  template:
    metadata:
      # On a live cluster of fake nodes, a Job's pod ends at once unless this says otherwise.
      annotations: {gpuscale/run-for: 1m}
    spec:
      restartPolicy: Never
      nodeSelector: {nvidia.com/gpu.family: ampere}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
        - {key: kwok.x-k8s.io/node, operator: Exists}
      containers:
        - name: worker
          image: trainer
          resources:
            requests: {cpu: 40, memory: 400Gi}
            limits: {nvidia.com/gpu: 4}
