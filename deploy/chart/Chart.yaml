apiVersion: v2
name: gpuscale
description: A cloud of fake GPU nodes for cluster-autoscaler
type: application
version: 0.1.0
appVersion: 0.1.0
