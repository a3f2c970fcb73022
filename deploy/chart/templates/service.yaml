apiVersion: v1
kind: Service
{{ include "gpuscale.metadata" (list $ "") }}
spec:
  selector:
    {{- include "gpuscale.selector" . | nindent 4 }}
  ports:
    - {name: metrics, port: 9400, targetPort: metrics}
    {{- if not .Values.autoscale.enabled }}
    - {name: grpc, port: 8086, targetPort: grpc}
    {{- end }}
    {{- if .Values.expander.enabled }}
    - {name: expander, port: 8087, targetPort: expander}
    {{- end }}
