gpuscale_library(provider
  SOURCES
    groups/hardware_reader.cc
    groups/node_groups.cc
    groups/pricing.cc
    groups/reader.cc
    grpc/options.cc
    grpc/server.cc
    grpc/service.cc
    instances/number_set.cc
    instances/pool.cc
    instances/record.cc
    instances/record_store.cc
    provider.cc
  USES kwok
  PRIVATE gpuscale::proto_externalgrpc gpuscale::proto_health gRPC::grpc++_reflection)
