{{/*
The daemon's permissions, by scope. Each template takes the chart's context, with the flags of
gpuscale.groupFeatures as .Features, and gives a list of rules or nothing.
*/}}

{{- define "gpuscale.clusterRules" -}}
- {apiGroups: [""], resources: [nodes], verbs: [list, watch, create, delete]}
- {apiGroups: [""], resources: [nodes/status], verbs: [patch]}
# The cards' metrics, which share the probes' port.
- {apiGroups: [""], resources: [pods], verbs: [list, watch]}
{{- if or .Features.dra .Features.vgpu .Features.faults .Values.autoscale.enabled .Values.gpuOperator.enabled }}
# Taints, labels and annotations.
- {apiGroups: [""], resources: [nodes], verbs: [patch]}
{{- end }}
{{- if eq .Values.kubelet "builtin" }}
# The kubelet.
- {apiGroups: [""], resources: [pods], verbs: [delete]}
- {apiGroups: [""], resources: [pods/status], verbs: [patch]}
{{- end }}
{{- if .Features.dra }}
# DRA groups.
- {apiGroups: [resource.k8s.io], resources: [resourceslices], verbs: [list, watch, create, delete]}
- {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [list, watch, create]}
- {apiGroups: [resource.k8s.io], resources: [resourceclaims], verbs: [list, watch]}
{{- end }}
{{- $isStock := eq .Values.autoscale.policy "stock" }}
{{- if .Values.autoscale.enabled }}
# The loop.
- {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
- apiGroups: [""]
  resources: [persistentvolumeclaims, persistentvolumes, replicationcontrollers]
  verbs: [list, watch]
- {apiGroups: [apps], resources: [daemonsets, replicasets, statefulsets], verbs: [list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [list, watch]}
- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, resourceclaims, resourceclaimtemplates, resourceslices]
  verbs: [list, watch]
{{- if not $isStock }}
- {apiGroups: [batch.volcano.sh], resources: [jobs], verbs: [list, watch]}
- {apiGroups: [scheduling.volcano.sh], resources: [podgroups], verbs: [list, watch]}
{{- end }}
{{- end }}
{{- $hasPriorities := regexMatch "expander[= ][^ ]*priority" (join " " .Values.autoscale.flags) }}
{{- if or .Values.gpuOperator.enabled (and .Values.autoscale.enabled $isStock $hasPriorities) }}
# The operator's topology, or the expander's priorities.
- {apiGroups: [""], resources: [configmaps], verbs: [list, watch]}
{{- end }}
{{- end }}

{{- define "gpuscale.ownRules" -}}
# The groups' sizes.
- {apiGroups: [""], resources: [configmaps], verbs: [get, create, patch]}
# The election. A rule can't name what is to be created.
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [gpuscale], verbs: [get, patch]}
{{ include "gpuscale.eventRules" . }}
{{- end }}

{{- define "gpuscale.eventRules" -}}
{{- if .Features.faults -}}
- {apiGroups: [""], resources: [events], verbs: [create]}
{{- end }}
{{- end }}

{{- define "gpuscale.heartbeatRules" -}}
{{- if eq .Values.kubelet "builtin" -}}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, patch]}
{{- end }}
{{- end }}
