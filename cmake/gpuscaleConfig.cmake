# What find_package(gpuscale) reads. It defines gpuscale::<folder> for each folder of the source.
include(CMakeFindDependencyMacro)
macro(gpuscale_find)
  find_dependency(${ARGV})
endmacro()

set(gpuscale_FOUND TRUE)
include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)
if(gpuscale_FOUND)
  include(${CMAKE_CURRENT_LIST_DIR}/gpuscaleTargets.cmake)
endif()
