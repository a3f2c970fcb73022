cmake_minimum_required(VERSION 3.25)
project(small_cloud LANGUAGES CXX)

set(GPUSCALE_GIT_URL "" CACHE STRING "Build gpuscale from this repository, and use no installed one")
if(GPUSCALE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(gpuscale GIT_REPOSITORY ${GPUSCALE_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gpuscale)
else()
  find_package(gpuscale 0.1 REQUIRED)
endif()

add_executable(small_cloud main.cc)
target_link_libraries(small_cloud PRIVATE gpuscale::daemon)
