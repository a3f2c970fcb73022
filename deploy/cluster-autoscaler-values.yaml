# Values for cluster-autoscaler's own chart. Install it in the namespace of the release "gpuscale".
cloudProvider: externalgrpc
# That chart makes no Deployment without a cluster's name, which it does not pass to this provider.
autoDiscovery:
  clusterName: gpuscale
# Nor does it pass on cloudConfigPath.
extraArgs:
  cloud-config: /etc/gpuscale/config/cloud-config.yaml
extraVolumes:
  - name: gpuscale-config
    configMap: {name: gpuscale.client}
  - name: gpuscale-tls
    secret: {secretName: gpuscale-client-tls}
extraVolumeMounts:
  - {name: gpuscale-config, mountPath: /etc/gpuscale/config, readOnly: true}
  - {name: gpuscale-tls, mountPath: /etc/gpuscale/tls, readOnly: true}
# On a fake node it would seem to run, and do nothing.
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{key: gpuscale/fake, operator: DoesNotExist}]
