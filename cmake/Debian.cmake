# The two Debian packages that scripts/package makes, one of each component of Install.cmake.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PACKAGE_CONTACT "The gpuscale project" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "GPU autoscaling on Kubernetes, with no GPU")

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME gpuscale)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
  "A cloud of fake GPU nodes for cluster-autoscaler, an estimator of the nodes\n"
  "that a workload needs, and a simulator of both in virtual time.")
list(JOIN CPACK_DEBIAN_PROGRAM_DESCRIPTION "" CPACK_DEBIAN_PROGRAM_DESCRIPTION)

set(CPACK_DEBIAN_DEV_PACKAGE_NAME gpuscale-dev)
set(CPACK_DEBIAN_DEV_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEV_DESCRIPTION "The C++ headers, static libraries and CMake package of gpuscale.")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS scripts/packages.txt)
file(STRINGS scripts/packages.txt exported REGEX " exported$")
list(TRANSFORM exported REPLACE "^build | exported$" "")
list(JOIN exported ", " exported)
set(CPACK_DEBIAN_DEV_PACKAGE_DEPENDS "gpuscale (= ${PROJECT_VERSION}), ${exported}")

include(CPack)
