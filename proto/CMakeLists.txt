# Generated code lands in <build>/generated/proto/ and is included as "proto/<name>.pb.h".
set(generated ${PROJECT_BINARY_DIR}/generated)

# gpuscale_protobuf(<target> <schema> [GRPC])
function(gpuscale_protobuf target schema)
  set(outputs ${generated}/proto/${schema}.pb.cc ${generated}/proto/${schema}.pb.h)
  set(libraries protobuf::libprotobuf)
  if(GRPC IN_LIST ARGN)
    list(APPEND outputs
      ${generated}/proto/${schema}.grpc.pb.cc ${generated}/proto/${schema}.grpc.pb.h)
    list(APPEND libraries gRPC::grpc++)
    set(plugin
      --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(OUTPUT ${outputs}
    COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${generated} ${plugin}
            ${CMAKE_CURRENT_SOURCE_DIR}/${schema}.proto
    DEPENDS ${schema}.proto
    VERBATIM)
  gpuscale_exported_library(${target} ${generated}/proto ${outputs})
  set_target_properties(gpuscale_${target} PROPERTIES UNITY_BUILD OFF)
  target_include_directories(gpuscale_${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
  target_link_libraries(gpuscale_${target} PUBLIC ${libraries})
endfunction()

gpuscale_protobuf(proto kubernetes)
# A target of its own, so that only its users link gRPC.
gpuscale_protobuf(proto_externalgrpc externalgrpc GRPC)
gpuscale_protobuf(proto_expander expander GRPC)
gpuscale_protobuf(proto_health health)
gpuscale_protobuf(proto_faults faults GRPC)
