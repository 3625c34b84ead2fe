find_package(benchmark REQUIRED)
get_property(libraries GLOBAL PROPERTY HCASIM_LIBRARIES)

file(GLOB programs CONFIGURE_DEPENDS *_benchmark.cpp)
foreach(path ${programs})
  get_filename_component(name ${path} NAME_WE)
  add_executable(${name} ${path})
  target_link_libraries(${name} PRIVATE ${libraries} benchmark::benchmark)
endforeach()
