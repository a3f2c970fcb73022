{{- /* cluster-autoscaler's --cloud-config. The paths are those of cluster-autoscaler-values.yaml. */ -}}
{{- if not .Values.autoscale.enabled -}}
apiVersion: v1
kind: ConfigMap
{{ include "gpuscale.metadata" (list $ ".client") }}
data:
  cloud-config.yaml: |
    address: {{ include "gpuscale.host" . }}:8086
    cert: /etc/gpuscale/tls/tls.crt
    key: /etc/gpuscale/tls/tls.key
    cacert: /etc/gpuscale/tls/ca.crt
{{- end }}
