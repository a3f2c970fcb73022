# What `cmake --install` gives, in two components: "program", and "dev" for users of the library.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

block()
  set(data ${CMAKE_INSTALL_DATADIR})
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
  install(TARGETS gpuscale)
  install(DIRECTORY examples schemas DESTINATION ${data}/gpuscale)
  set(completion ${PROJECT_BINARY_DIR}/cli/completion)
  install(FILES ${completion}.bash DESTINATION ${data}/bash-completion/completions RENAME gpuscale)
  install(FILES ${completion}.fish DESTINATION ${data}/fish/vendor_completions.d RENAME gpuscale.fish)
  # Debian's zsh looks in the first under /usr/local, and in the second under /usr.
  foreach(folder site-functions vendor-completions)
    install(FILES ${completion}.zsh DESTINATION ${data}/zsh/${folder} RENAME _gpuscale)
  endforeach()

  # The licence, and the notices of what is compiled into the program. Slim images keep no other
  # file of the folder.
  file(READ LICENSE copyright)
  foreach(package libjs-chart.js libcli11-dev)
    if(EXISTS /usr/share/doc/${package}/copyright)
      file(READ /usr/share/doc/${package}/copyright notice)
      string(APPEND copyright "\n\ngpuscale contains code of ${package}, under these terms:\n\n${notice}")
    else()
      message(WARNING "The notice of ${package} is not here. Add it before you pass gpuscale on.")
    endif()
  endforeach()
  file(WRITE ${PROJECT_BINARY_DIR}/copyright "${copyright}")
  install(FILES ${PROJECT_BINARY_DIR}/copyright DESTINATION ${data}/doc/gpuscale)

  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME dev)
  get_property(libraries GLOBAL PROPERTY GPUSCALE_LIBRARIES)
  install(TARGETS ${libraries} EXPORT gpuscaleTargets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpuscale)
  get_property(headers GLOBAL PROPERTY GPUSCALE_HEADER_FOLDERS)
  install(DIRECTORY ${headers} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpuscale
    FILES_MATCHING PATTERN *.h PATTERN page EXCLUDE)

  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/gpuscale)
  set(version ${PROJECT_BINARY_DIR}/gpuscaleConfigVersion.cmake)
  write_basic_package_version_file(${version} COMPATIBILITY AnyNewerVersion)
  install(EXPORT gpuscaleTargets NAMESPACE gpuscale:: DESTINATION ${package})
  install(FILES cmake/gpuscaleConfig.cmake cmake/Dependencies.cmake ${version} DESTINATION ${package})
endblock()
