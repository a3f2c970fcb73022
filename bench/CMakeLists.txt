find_package(benchmark CONFIG REQUIRED)

add_executable(gpuscale_bench bench.cc workloads.cc)
target_link_libraries(gpuscale_bench PRIVATE gpuscale::simulator benchmark::benchmark)
gpuscale_warnings(gpuscale_bench)

add_executable(gpuscale_fgd_experiment fgd_experiment.cc)
target_link_libraries(gpuscale_fgd_experiment PRIVATE gpuscale::scheduler)
gpuscale_warnings(gpuscale_fgd_experiment)

add_executable(gpuscale_daemon_bench daemon_bench.cc)
target_link_libraries(gpuscale_daemon_bench PRIVATE gpuscale::provider gpuscale::proto_externalgrpc)
target_compile_definitions(gpuscale_daemon_bench PRIVATE GPUSCALE_PROGRAM="$<TARGET_FILE:gpuscale>")
add_dependencies(gpuscale_daemon_bench gpuscale)
gpuscale_warnings(gpuscale_daemon_bench)
