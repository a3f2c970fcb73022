find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_library(gpuscale_test_support STATIC
  support/autoscalers.cc
  support/browser.cc
  support/control_plane.cc
  support/daemon.cc
  support/devices.cc
  support/estimates.cc
  support/inputs.cc
  support/live_run.cc
  support/manifests.cc
  support/random_devices.cc
  support/terminal.cc
  support/volcano.cc)
target_link_libraries(gpuscale_test_support PUBLIC gpuscale::simulator GTest::gmock)
target_compile_definitions(gpuscale_test_support PUBLIC
  GPUSCALE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  GPUSCALE_PROGRAM="$<TARGET_FILE:gpuscale>")
# The tests' own code is mostly macros, which take longer to optimize than to run.
target_compile_options(gpuscale_test_support PUBLIC -O0)
gpuscale_warnings(gpuscale_test_support)

# gpuscale_test(<folder> <source>...): one program for the tests of one folder. Tests whose suite's
# name starts with "Live" start a real control plane, and run one at a time.
function(gpuscale_test folder)
  list(TRANSFORM ARGN PREPEND ${folder}/)
  add_executable(${folder}_test ${ARGN})
  target_link_libraries(${folder}_test PRIVATE gpuscale_test_support GTest::gmock_main)
  add_dependencies(${folder}_test gpuscale)
  gpuscale_warnings(${folder}_test)
  set(common DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  gtest_discover_tests(${folder}_test ${common} TEST_FILTER "-Live*" PROPERTIES TIMEOUT 300)
  gtest_discover_tests(${folder}_test ${common} TEST_FILTER "Live*"
    PROPERTIES TIMEOUT 600 LABELS live RUN_SERIAL ON)
endfunction()

gpuscale_test(base csv_test.cc document_test.cc text_test.cc)
gpuscale_test(kube
  devices_test.cc manifests_test.cc placement_test.cc pod_test.cc quantity_test.cc volcano_test.cc)
gpuscale_test(cel expressions.cc language_test.cc library_test.cc program_test.cc)
gpuscale_test(gpu catalog_test.cc devices_test.cc mig_config_test.cc volcano_test.cc)
gpuscale_test(estimator
  allocator_test.cc filters_test.cc judge_test.cc packer_test.cc snapshot_test.cc)
gpuscale_test(utilization devices_test.cc drain_test.cc planner_test.cc)
gpuscale_test(scheduler
  config_test.cc constraints_test.cc fragmentation_test.cc gangs_test.cc preemption_test.cc
  ranking_test.cc scheduler_test.cc scoring_test.cc stage.cc)
gpuscale_test(kwok
  api_test.cc clock_test.cc contract_test.cc kubelet_test.cc leadership_test.cc operator_test.cc
  topology_test.cc vgpu_handshake_test.cc)
gpuscale_test(provider
  devices_test.cc faults_test.cc groups_test.cc grpc_test.cc pool_test.cc soak_test.cc)
gpuscale_test(autoscaler
  best_test.cc constraints_test.cc puzzle.cc puzzle_judge.cc puzzle_test.cc
  choice_test.cc devices_test.cc estimate_test.cc flags_test.cc loop_test.cc survey_test.cc)
gpuscale_test(simulator
  arrivals_test.cc best_test.cc choice_test.cc course_test.cc devices_test.cc faults_test.cc
  live_manifest_test.cc mapped_trace_test.cc parity_test.cc scaling_test.cc scenario_test.cc
  schedulers_test.cc volcano_jobs_test.cc volumes_test.cc workloads_test.cc)
gpuscale_test(advisor
  check_groups_test.cc check_workloads_test.cc commands_test.cc import_dump_test.cc
  import_tools_test.cc round_trip_test.cc)
gpuscale_test(daemon
  expander_test.cc faults_test.cc listener_test.cc metrics_test.cc monitoring_test.cc reload_test.cc
  tls_test.cc)
gpuscale_test(cli
  ci_examples_test.cc commands_test.cc expectations_test.cc report_test.cc saved_files_test.cc
  studies_test.cc)
gpuscale_test(docs commands_test.cc links_test.cc pages.cc)
gpuscale_test(fuzz seeds_test.cc)
gpuscale_test(cases provider_test.cc simulation_test.cc)
gpuscale_test(e2e
  allocator_test.cc autoscaling_test.cc choice_test.cc devices_test.cc faults_test.cc nodes_test.cc
  operator_test.cc protobuf_test.cc resilience_test.cc scenario_test.cc soak_test.cc volcano_test.cc)

target_link_libraries(advisor_test PRIVATE gpuscale::advisor)
target_link_libraries(daemon_test
  PRIVATE gpuscale::daemon gpuscale::proto_expander gpuscale::proto_externalgrpc)
target_link_libraries(cases_test PRIVATE gpuscale::proto_externalgrpc)
target_link_libraries(cli_test PRIVATE pugixml::pugixml)
target_link_libraries(e2e_test PRIVATE gpuscale::proto_externalgrpc)
target_link_libraries(fuzz_test PRIVATE gpuscale_fuzz_targets)
target_link_libraries(provider_test PRIVATE gpuscale::proto_externalgrpc gpuscale::proto_health)

set(install_tests
  chart_test.cc command_line_test.cc permissions.cc pod_files.cc release_test.cc schema_test.cc)
# The manual's commands package build/release.
if(PROJECT_BINARY_DIR STREQUAL "${PROJECT_SOURCE_DIR}/build/release")
  list(APPEND install_tests package_test.cc)
endif()
gpuscale_test(install ${install_tests})
target_link_libraries(install_test PRIVATE gpuscale::proto_externalgrpc absl::strings)

# The tests build the example as a project of its own. This target shows it to clang-tidy.
add_library(gpuscale_library_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/examples/library/main.cc)
target_link_libraries(gpuscale_library_example PRIVATE gpuscale::daemon)
gpuscale_warnings(gpuscale_library_example)

add_executable(gpuscale_parity parity/parity.cc)
target_link_libraries(gpuscale_parity PRIVATE gpuscale_test_support)
add_dependencies(gpuscale_parity gpuscale)
gpuscale_warnings(gpuscale_parity)
