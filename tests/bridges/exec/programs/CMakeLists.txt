find_library(IBVERBS_LIBRARY ibverbs)
if(NOT TARGET hcasim_exec OR NOT IBVERBS_LIBRARY)
  return()
endif()

# An ordinary verbs program, linked with the system's libibverbs.
add_executable(exec_scenarios exec_scenarios.cpp object_scenarios.cpp thread_scenarios.cpp
               transport_scenarios.cpp verbs_end.cpp)
target_include_directories(exec_scenarios PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(exec_scenarios PRIVATE ${IBVERBS_LIBRARY} pthread)
target_compile_options(exec_scenarios PRIVATE -fno-sanitize=all)
target_link_options(exec_scenarios PRIVATE -fno-sanitize=all)
add_dependencies(bridges_tests exec_scenarios hcasim)
