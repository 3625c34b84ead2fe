hcasim_library(record USES hcasim::bridges hcasim::traces EXCLUDE "/record/preload/")

option(HCASIM_RECORD "Build the library that 'hcasim record' preloads" ON)
option(HCASIM_RECORD_MPI "Record MPI calls, if an MPI library is installed" ON)
option(HCASIM_RECORD_VERBS "Record libibverbs calls, if its headers are installed" ON)
if(NOT HCASIM_RECORD)
  return()
endif()

hcasim_preload(record preload/log.cpp preload/symbols.cpp preload/mappings.cpp preload/heap.cpp)
# Without these it would bring the C++ runtime into C programs.
target_compile_options(hcasim_preload_record PRIVATE -fno-exceptions -fno-rtti -ftls-model=initial-exec)

# Only their headers are used: the functions are looked up in whatever the program has loaded.
if(HCASIM_RECORD_MPI)
  find_package(MPI 3 QUIET COMPONENTS C)
endif()
if(HCASIM_RECORD_MPI AND MPI_C_FOUND)
  target_sources(hcasim_preload_record PRIVATE
    preload/mpi.cpp preload/mpi_transfers.cpp preload/mpi_waits.cpp preload/mpi_counted.cpp
    preload/mpi_collectives.cpp preload/mpi_communicators.cpp)
  target_include_directories(hcasim_preload_record SYSTEM PRIVATE ${MPI_C_INCLUDE_DIRS})
  target_compile_definitions(hcasim_preload_record PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_compile_definitions(hcasim_record PUBLIC HCASIM_RECORDS_MPI)
else()
  message(STATUS "Building without MPI: 'hcasim record' will not see MPI calls")
endif()

find_path(VERBS_INCLUDE_DIR infiniband/verbs.h)
if(HCASIM_RECORD_VERBS AND VERBS_INCLUDE_DIR)
  target_sources(hcasim_preload_record PRIVATE preload/verbs_regions.cpp preload/verbs_work.cpp preload/verbs_extended.cpp)
  target_include_directories(hcasim_preload_record SYSTEM PRIVATE ${VERBS_INCLUDE_DIR})
  target_compile_definitions(hcasim_record PUBLIC HCASIM_RECORDS_VERBS)
else()
  message(STATUS "Building without libibverbs: 'hcasim record' will not see verbs")
endif()
