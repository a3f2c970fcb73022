# A sweep over the four pods of an Indexed Job. The volume holds the scenario with its files, and
# takes the results, which `gpuscale merge shard-*.json` then joins.
apiVersion: batch/v1
kind: Job
metadata: {name: sweep}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, fsGroup: 65532}
      containers:
        - name: shard
          image: gpuscale:0.1.0   # As deploy/Containerfile builds it.
          workingDir: /sweep
          command: [sh, -c]
          args:
            - >
              gpuscale simulate examples/sweep.yaml --jobs 2 --shard "$JOB_COMPLETION_INDEX/4"
              --json "shard-$JOB_COMPLETION_INDEX.json" || test $? -eq 1
          resources:
            requests: {cpu: 2, memory: 1Gi}
          volumeMounts: [{name: sweep, mountPath: /sweep}]
      volumes:
        - name: sweep
          persistentVolumeClaim: {claimName: sweep}
