cmake_minimum_required(VERSION 3.25)
project(gpuscale VERSION 0.1.0 LANGUAGES C CXX)

option(GPUSCALE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPUSCALE_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GPUSCALE_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(base)
add_subdirectory(proto)
add_subdirectory(kube)
add_subdirectory(gpu)
add_subdirectory(estimator)
add_subdirectory(utilization)
add_subdirectory(scheduler)
add_subdirectory(kwok)
add_subdirectory(provider)
