add_executable(gpuscale
  command.cc
  estimate.cc
  fault.cc
  main.cc
  merge.cc
  nodes.cc
  progress.cc
  report_options.cc
  serve.cc
  shared_options.cc
  simulate.cc
  template.cc
  utilization.cc)
target_link_libraries(gpuscale PRIVATE gpuscale::daemon gpuscale::simulator CLI11::CLI11)
target_compile_definitions(gpuscale PRIVATE GPUSCALE_VERSION="${PROJECT_VERSION}")
gpuscale_warnings(gpuscale)
