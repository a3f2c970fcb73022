{{- $isProvider := not .Values.autoscale.enabled }}
{{- if and .Values.expander.enabled (not $isProvider) }}
  {{- fail "expander.enabled is for cluster-autoscaler, which autoscale.enabled replaces" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "gpuscale.metadata" (list $ "") }}
spec:
  replicas: {{ .Values.replicas }}
  # Only the leader is ready, so an update must not wait for a new pod before it stops the old ones.
  strategy:
    {{- if gt (int .Values.replicas) 1 }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 100%}
    {{- else }}
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "gpuscale.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "gpuscale.selector" . | nindent 8 }}
      annotations: {{ toJson .Values.podAnnotations }}
    spec:
      serviceAccountName: {{ quote .Release.Name }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      # On one of its own nodes it would seem to run, and do nothing.
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: gpuscale/fake, operator: DoesNotExist}]
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      {{- with .Values.priorityClassName }}
      priorityClassName: {{ quote . }}
      {{- end }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      containers:
        - name: gpuscale
          image: {{ print .Values.image.repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - serve
            - --in-cluster
            - --groups=/etc/gpuscale/groups/groups.yaml
            - --namespace={{ .Release.Namespace }}
            # A lone replica too, as a pod may be replaced before it has ended.
            - --leader-elect
            - --kubelet={{ .Values.kubelet }}
            - --log-format={{ .Values.logFormat }}
            - --metrics-listen=0.0.0.0:9400
            # For the probes, the metrics and the expander. It does not turn off mutual TLS.
            - --insecure
            {{- if $isProvider }}
            - --listen=0.0.0.0:8086
            - --tls-cert=/etc/gpuscale/tls/tls.crt
            - --tls-key=/etc/gpuscale/tls/tls.key
            - --tls-ca=/etc/gpuscale/tls/ca.crt
            {{- else }}
            - --listen=127.0.0.1:8086
            - --autoscale
            - --policy={{ .Values.autoscale.policy }}
            {{- range .Values.autoscale.flags }}
            - {{ print "--autoscaler-flag=" . | quote }}
            {{- end }}
            {{- end }}
            {{- if .Values.expander.enabled }}
            - --expander-listen=0.0.0.0:8087
            - --expander-cert=/etc/gpuscale/tls/tls.crt
            - --expander-key=/etc/gpuscale/tls/tls.key
            {{- end }}
            {{- if .Values.gpuOperator.enabled }}
            - --gpu-operator={{ .Values.gpuOperator.namespace }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9400}
            {{- if $isProvider }}
            - {name: grpc, containerPort: 8086}
            {{- end }}
            {{- if .Values.expander.enabled }}
            - {name: expander, containerPort: 8087}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 2
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: groups, mountPath: /etc/gpuscale/groups, readOnly: true}
            {{- if $isProvider }}
            - {name: tls, mountPath: /etc/gpuscale/tls, readOnly: true}
            {{- end }}
      volumes:
        - name: groups
          configMap: {name: {{ .Release.Name }}.groups}
        {{- if $isProvider }}
        - name: tls
          secret: {secretName: {{ include "gpuscale.serverSecret" . | quote }}, defaultMode: 288}  # 0440
        {{- end }}
