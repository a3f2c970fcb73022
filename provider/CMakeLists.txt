gpuscale_library(provider
  SOURCES
    faults/fault.cc
    faults/injector.cc
    faults/schedule.cc
    groups/cards_reader.cc
    groups/hardware_reader.cc
    groups/node_groups.cc
    groups/pricing.cc
    groups/reader.cc
    groups/template_reader.cc
    grpc/address.cc
    grpc/dispatcher.cc
    grpc/fault_client.cc
    grpc/fault_service.cc
    grpc/listener.cc
    grpc/options.cc
    grpc/server.cc
    grpc/service.cc
    grpc/tls.cc
    instances/fleet.cc
    instances/number_set.cc
    instances/pool.cc
    instances/record.cc
    instances/record_store.cc
    primer.cc
    provider.cc
  USES kwok
  PRIVATE
    gpuscale::proto_externalgrpc gpuscale::proto_faults gpuscale::proto_health
    gRPC::grpc++_reflection OpenSSL::Crypto)
