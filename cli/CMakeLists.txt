add_executable(gpuscale
  check.cc
  command.cc
  completion.cc
  completion_scripts.cc
  estimate.cc
  fault.cc
  import.cc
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
target_link_libraries(gpuscale
  PRIVATE gpuscale::advisor gpuscale::daemon gpuscale::simulator CLI11::CLI11)
target_compile_definitions(gpuscale PRIVATE GPUSCALE_VERSION="${PROJECT_VERSION}")
gpuscale_warnings(gpuscale)

if(GPUSCALE_INSTALL)
  foreach(shell bash fish zsh)
    add_custom_command(TARGET gpuscale POST_BUILD
      COMMAND gpuscale completion ${shell} > completion.${shell}
      BYPRODUCTS completion.${shell}
      VERBATIM)
  endforeach()
endif()
