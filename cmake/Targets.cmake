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

# Declares the library gpuscale::<folder>.
#   USES     the folders below it; scripts/lint holds its includes to them
#   PUBLIC   other libraries that its headers need
#   PRIVATE  other libraries that only its sources need
function(gpuscale_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PUBLIC;PRIVATE")
  list(TRANSFORM arg_USES PREPEND gpuscale::)
  add_library(gpuscale_${folder} STATIC ${arg_SOURCES})
  add_library(gpuscale::${folder} ALIAS gpuscale_${folder})
  target_compile_features(gpuscale_${folder} PUBLIC cxx_std_20)
  target_include_directories(gpuscale_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(gpuscale_${folder} PUBLIC ${arg_USES} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  gpuscale_warnings(gpuscale_${folder})
endfunction()
