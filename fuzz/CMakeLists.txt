add_library(gpuscale_fuzz_targets STATIC targets.cc)
target_link_libraries(gpuscale_fuzz_targets PUBLIC gpuscale::cel)
gpuscale_warnings(gpuscale_fuzz_targets)

# Without libFuzzer there is no program to link, and the source is only compiled.
if(GPUSCALE_FUZZERS)
  add_executable(gpuscale_fuzzer main.cc)
  target_link_options(gpuscale_fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(gpuscale_fuzzer OBJECT main.cc)
endif()
target_link_libraries(gpuscale_fuzzer PRIVATE gpuscale_fuzz_targets)
gpuscale_warnings(gpuscale_fuzzer)
