apiVersion: v1
kind: ServiceAccount
{{ include "gpuscale.metadata" (list $ "") }}
{{- if .Values.rbac.create }}
{{- $features := include "gpuscale.groupFeatures" . | fromYaml }}
{{- $_ := set $features "faults" (or $features.faults .Values.rbac.faults) }}
{{- $context := dict "Values" .Values "Features" $features }}
{{- /* Names outside the release's namespace hold that too. Events about Nodes go in "default". */}}
{{- $longName := print .Release.Namespace ":" .Release.Name }}
{{- $roles := list
  (dict "kind" "ClusterRole" "name" $longName "namespace" "" "rules" "gpuscale.clusterRules")
  (dict "kind" "Role" "name" .Release.Name "namespace" .Release.Namespace "rules" "gpuscale.ownRules")
  (dict "kind" "Role" "name" $longName "namespace" "kube-node-lease" "rules" "gpuscale.heartbeatRules")
  (dict "kind" "Role" "name" $longName "namespace" "default" "rules" "gpuscale.eventRules") }}
{{- range $role := $roles }}
{{- with include $role.rules $context }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role.kind }}
{{ include "gpuscale.metadataIn" (list $ $role.name $role.namespace) }}
rules:
  {{- trim . | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $role.kind }}Binding
{{ include "gpuscale.metadataIn" (list $ $role.name $role.namespace) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $role.kind }}, name: {{ quote $role.name }}}
subjects:
  - {kind: ServiceAccount, name: {{ quote $.Release.Name }}, namespace: {{ quote $.Release.Namespace }}}
{{- end }}
{{- end }}
{{- end }}
