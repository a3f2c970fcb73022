# Turns on the project's warnings for one target.
function(gpuscale_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor
    # Designated initializers leave out fields that have a default.
    -Wno-missing-field-initializers
    # GCC 12 sees overlapping copies in `"text" + std::string` (GCC bug 105329).
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>
    # In a unity build GCC takes each source for a header.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
    $<$<BOOL:${GPUSCALE_WERROR}>:-Werror>)
endfunction()

# Declares a static library that is gpuscale::<name> here, in a project that fetches this one, and
# once it is installed. Its headers are in the folder `headers`.
function(gpuscale_exported_library name headers)
  add_library(gpuscale_${name} STATIC ${ARGN})
  add_library(gpuscale::${name} ALIAS gpuscale_${name})
  set_target_properties(gpuscale_${name} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY GPUSCALE_LIBRARIES gpuscale_${name})
  set_property(GLOBAL APPEND PROPERTY GPUSCALE_HEADER_FOLDERS ${headers})
endfunction()

# Declares the library gpuscale::<folder>.
#   USES     the folders below it; scripts/lint holds its includes to them
#   PUBLIC   other libraries that its headers need
#   PRIVATE  other libraries that only its sources need
function(gpuscale_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PUBLIC;PRIVATE")
  list(TRANSFORM arg_USES PREPEND gpuscale::)
  gpuscale_exported_library(${folder} ${CMAKE_CURRENT_SOURCE_DIR} ${arg_SOURCES})
  target_compile_features(gpuscale_${folder} PUBLIC cxx_std_20)
  target_include_directories(gpuscale_${folder} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(gpuscale_${folder} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  gpuscale_warnings(gpuscale_${folder})
endfunction()

# gpuscale_embed(<target> <header> <namespace> [<function> <file>]...): defines each
# `std::string_view function()` of the header to return the content of its file.
function(gpuscale_embed target header namespace)
  set(code "#include \"${header}\"\n")
  while(ARGN)
    list(POP_FRONT ARGN function file)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE ".." "'\\\\x\\0'," bytes "${bytes}")
    string(APPEND code "std::string_view ${namespace}::${function}() {\n"
      "  static constexpr char kBytes[] = {${bytes}};\n  return {kBytes, sizeof kBytes};\n}\n")
  endwhile()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded.cc)
  file(CONFIGURE OUTPUT ${source} CONTENT "${code}" @ONLY)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
