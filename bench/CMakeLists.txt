find_package(benchmark CONFIG REQUIRED)

add_executable(gpuscale_bench bench.cc workloads.cc)
target_link_libraries(gpuscale_bench PRIVATE gpuscale::simulator benchmark::benchmark)
gpuscale_warnings(gpuscale_bench)

add_executable(gpuscale_fgd_experiment fgd_experiment.cc)
target_link_libraries(gpuscale_fgd_experiment PRIVATE gpuscale::scheduler)
gpuscale_warnings(gpuscale_fgd_experiment)
