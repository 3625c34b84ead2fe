# Programs to record. They are built as users' programs are: without sanitizers, whose allocator is not the
# C library's.
add_compile_options(-fno-sanitize=all)
add_link_options(-fno-sanitize=all)
include_directories(${PROJECT_SOURCE_DIR})
find_package(Threads REQUIRED)

if(HCASIM_RECORD AND HCASIM_RECORD_VERBS AND VERBS_INCLUDE_DIR)
  add_library(loopback_verbs SHARED loopback_verbs.cpp)
  target_include_directories(loopback_verbs SYSTEM PUBLIC ${VERBS_INCLUDE_DIR})
  add_executable(loopback_scenarios loopback_scenarios.cpp)
  target_link_libraries(loopback_scenarios PRIVATE loopback_verbs Threads::Threads)
  add_dependencies(bridges_tests loopback_scenarios)
endif()

find_package(MPI 3 QUIET COMPONENTS C)
if(HCASIM_RECORD AND HCASIM_RECORD_MPI AND MPI_C_FOUND)
  foreach(program mpi_scenarios halo_exchange)
    add_executable(${program} ${program}.cpp)
    target_compile_definitions(${program} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    target_link_libraries(${program} PRIVATE MPI::MPI_C)
    add_dependencies(bridges_tests ${program})
  endforeach()
endif()

add_dependencies(bridges_tests hcasim)
if(TARGET hcasim_exec)
  target_compile_definitions(bridges_tests PRIVATE HCASIM_HAS_EXEC)
endif()
