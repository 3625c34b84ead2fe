find_library(IBVERBS_LIBRARY ibverbs)
if(NOT TARGET hcasim_exec OR NOT IBVERBS_LIBRARY)
  return()
endif()

# An ordinary verbs program, linked with the system's libibverbs.
add_executable(verbs_scenarios verbs_scenarios.cpp verbs_end.cpp)
target_include_directories(verbs_scenarios PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(verbs_scenarios PRIVATE ${IBVERBS_LIBRARY} pthread)
target_compile_options(verbs_scenarios PRIVATE -fno-sanitize=all)
target_link_options(verbs_scenarios PRIVATE -fno-sanitize=all)
add_dependencies(exec_tests verbs_scenarios hcasim)
