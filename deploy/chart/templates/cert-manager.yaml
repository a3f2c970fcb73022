{{- /* The authority is the release's own, as every certificate from it may add and delete nodes. */ -}}
{{- if and (not .Values.autoscale.enabled) (eq .Values.tls.source "cert-manager") -}}
{{- $authority := print .Release.Name "-authority" }}
{{- $duration := printf "%dh" (mul .Values.tls.days 24) -}}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "gpuscale.metadata" (list $ "-self-signed") }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "gpuscale.metadata" (list $ "-authority") }}
spec:
  isCA: true
  commonName: gpuscale authority
  duration: 876000h  # It outlasts all that it signs.
  secretName: {{ $authority }}
  issuerRef: {name: {{ .Release.Name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "gpuscale.metadata" (list $ "-authority") }}
spec:
  ca: {secretName: {{ $authority }}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "gpuscale.metadata" (list $ "") }}
spec:
  commonName: localhost
  dnsNames: [{{ include "gpuscale.host" . }}, localhost]
  ipAddresses: [127.0.0.1]
  usages: [digital signature, key encipherment, server auth]
  duration: {{ $duration }}
  secretName: {{ include "gpuscale.serverSecret" . }}
  issuerRef: {name: {{ $authority }}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "gpuscale.metadata" (list $ "-client") }}
spec:
  commonName: cluster-autoscaler
  usages: [digital signature, key encipherment, client auth]
  duration: {{ $duration }}
  secretName: {{ .Release.Name }}-client-tls
  issuerRef: {name: {{ $authority }}}
{{- end }}
