{{- /* A pair for mutual TLS, from an authority whose key is thrown away. An upgrade keeps them, as
cluster-autoscaler reads its own only once. If either is missing, both are made anew. */ -}}
{{- if and (not .Values.autoscale.enabled) (eq .Values.tls.source "helm") }}
{{- $server := include "gpuscale.serverSecret" . }}
{{- $client := print .Release.Name "-client-tls" }}
{{- $data := dict }}
{{- range list $server $client }}
  {{- $_ := set $data . (lookup "v1" "Secret" $.Release.Namespace .).data }}
{{- end }}
{{- if not (and (get $data $server) (get $data $client)) }}
  {{- $days := int .Values.tls.days }}
  {{- $authority := genCA "gpuscale authority" $days }}
  {{- $hosts := list (include "gpuscale.host" .) "localhost" }}
  {{- range $name, $pair := dict
    $server (genSignedCert "gpuscale" (list "127.0.0.1") $hosts $days $authority)
    $client (genSignedCert "cluster-autoscaler" nil nil $days $authority) }}
    {{- $_ := set $data $name (dict
      "tls.crt" (b64enc $pair.Cert) "tls.key" (b64enc $pair.Key) "ca.crt" (b64enc $authority.Cert)) }}
  {{- end }}
{{- end }}
{{- range $name, $files := $data }}
---
apiVersion: v1
kind: Secret
{{ include "gpuscale.metadataIn" (list $ $name $.Release.Namespace) }}
type: kubernetes.io/tls
data:
  {{- toYaml $files | nindent 2 }}
{{- end }}
{{- end }}
