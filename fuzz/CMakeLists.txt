# Each *_fuzzer.cpp is a libFuzzer program. scripts/fuzz sets the flags that instrument the libraries.
get_property(libraries GLOBAL PROPERTY HCASIM_LIBRARIES)

file(GLOB programs CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(path ${programs})
  get_filename_component(name ${path} NAME_WE)
  add_executable(${name} ${path})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  if(name STREQUAL trace_fuzzer)
    target_link_libraries(${name} PRIVATE hcasim::traces)  # Spares building the model.
  else()
    target_link_libraries(${name} PRIVATE ${libraries})
  endif()
endforeach()
