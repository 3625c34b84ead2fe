hcasim_library(model USES hcasim::firmware_cmds hcasim::systemc PRIVATE Boost::context)
if(HCASIM_SANITIZE)
  target_compile_definitions(hcasim_model PRIVATE HCASIM_SANITIZE)
endif()
