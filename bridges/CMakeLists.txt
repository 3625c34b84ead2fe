# hcasim_preload(NAME sources...) makes the target hcasim_preload_NAME: lib/hcasim/libhcasim_NAME.so, which is
# loaded into other people's programs. They have no sanitizer runtime, so it is never built with one.
function(hcasim_preload name)
  set(target hcasim_preload_${name})
  add_library(${target} MODULE ${ARGN})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME hcasim_${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/hcasim
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all LINKER:--as-needed LINKER:--no-undefined)
  add_dependencies(hcasim_bridges ${target})
  install(TARGETS ${target} LIBRARY DESTINATION lib/hcasim)
endfunction()

hcasim_library(bridges USES hcasim::base PRIVATE hcasim::report EXCLUDE "/bridges/(record|exec|vm|measure)/")

add_subdirectory(record)
add_subdirectory(exec)
add_subdirectory(vm)
add_subdirectory(measure)
