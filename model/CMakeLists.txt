hcasim_library(model USES hcasim::firmware_cmds hcasim::systemc PRIVATE Boost::context)
# An I/O passes through every block, so all are compiled as one and can be inlined into each other.
set_target_properties(hcasim_model PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
if(HCASIM_SANITIZE)
  target_compile_definitions(hcasim_model PRIVATE HCASIM_SANITIZE)
endif()
