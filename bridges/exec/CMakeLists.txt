find_path(IBVERBS_INCLUDE_DIR infiniband/verbs.h)
if(NOT IBVERBS_INCLUDE_DIR)
  message(STATUS "No libibverbs headers: hcasim exec is left out")
  return()
endif()

file(GLOB front CONFIGURE_DEPENDS front/*.cpp)
hcasim_preload(exec ${front} message.cpp)
target_include_directories(hcasim_preload_exec SYSTEM PRIVATE ${IBVERBS_INCLUDE_DIR})
target_link_libraries(hcasim_preload_exec PRIVATE pthread ${CMAKE_DL_LIBS})

hcasim_library(exec USES hcasim::testbench hcasim::bridges EXCLUDE /exec/front/)
target_include_directories(hcasim_exec SYSTEM PRIVATE ${IBVERBS_INCLUDE_DIR})
target_compile_definitions(hcasim_exec INTERFACE HCASIM_WITH_EXEC)
