{{- define "gpuscale.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The metadata of an object. It takes (list $ NAME NAMESPACE), where a NAMESPACE may be "". */}}
{{- define "gpuscale.metadataIn" -}}
{{- $ := index . 0 -}}
metadata:
  name: {{ index . 1 | quote }}
  {{- with index . 2 }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "gpuscale.selector" $ | nindent 4 }}
    app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
    app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{/* The same in the release's namespace. It takes (list $ SUFFIX), for after the release's name. */}}
{{- define "gpuscale.metadata" -}}
{{- $ := index . 0 -}}
{{ include "gpuscale.metadataIn" (list $ (print $.Release.Name (index . 1)) $.Release.Namespace) }}
{{- end }}

{{- define "gpuscale.serverSecret" -}}
{{ .Values.tls.secretName | default (print .Release.Name "-tls") }}
{{- end }}

{{- define "gpuscale.host" -}}
{{ .Release.Name }}.{{ .Release.Namespace }}.svc
{{- end }}

{{/* What in the groups needs permissions of its own, as a YAML map of flags. */}}
{{- define "gpuscale.groupFeatures" -}}
{{- $file := fromYaml .Values.groups }}
{{- if not (kindIs "slice" $file.nodeGroups) }}
  {{- $why := $file.Error | default "it has no list nodeGroups" }}
  {{- fail (print "groups: expected the text of a node-group file, as --set-file gives it: " $why) }}
{{- end }}
{{- $features := dict }}
{{- range $file.nodeGroups }}
  {{- $expose := get (.gpu | default dict) "expose" | toString | lower }}
  {{- $template := toJson .template }}
  {{- if kindIs "string" .template }}
    {{- $missing := printf "templates: the group %v needs the file %s" .name .template }}
    {{- $template = get $.Values.templates .template | required $missing }}
  {{- end }}
  {{- if or (eq $expose "dra") (contains "ResourceSlice" $template) }}
    {{- $_ := set $features "dra" true }}
  {{- end }}
  {{- if or (eq $expose "volcano-vgpu") (contains "volcano.sh/vgpu-" (print $template .resources)) }}
    {{- $_ := set $features "vgpu" true }}
  {{- end }}
  {{- if .faults }}
    {{- $_ := set $features "faults" true }}
  {{- end }}
{{- end }}
{{- toYaml $features }}
{{- end }}
