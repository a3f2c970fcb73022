gpuscale_library(kwok
  SOURCES
    api/api_cluster.cc
    api/credentials.cc
    api/http_client.cc
    api/kubeconfig.cc
    api/rest_client.cc
    api/watch.cc
    class_installer.cc
    clock/clock.cc
    clock/real_clock.cc
    clock/virtual_clock.cc
    cluster/memory_cluster.cc
    fake_node.cc
    kubelet/node_keeper.cc
    kubelet/pod_runner.cc
    loose_nodes.cc
    metrics/dcgm_collector.cc
    metrics/dcgm_format.cc
    metrics/dra_units.cc
    metrics/plugin_units.cc
    metrics/seating.cc
    operator/gpu_operator.cc
    operator/grant.cc
    operator/ledger.cc
    operator/profiles.cc
    operator/topology.cc
    operator/topology_source.cc
    slice_publisher.cc
  USES gpu
  PRIVATE prometheus-cpp::core
  PRIVATE absl::strings Boost::headers CURL::libcurl Threads::Threads)
