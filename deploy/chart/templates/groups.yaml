{{- /* The daemon follows edits, so its pods are not replaced for one. The dot keeps the name apart
from gpuscale-<group>, where it stores a group's size. */ -}}
apiVersion: v1
kind: ConfigMap
{{ include "gpuscale.metadata" (list $ ".groups") }}
data:
  groups.yaml: {{ toJson .Values.groups }}
  {{- range $name, $text := .Values.templates }}
  {{ quote $name }}: {{ toJson $text }}
  {{- end }}
