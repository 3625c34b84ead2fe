hcasim_library(testbench USES hcasim::model hcasim::host_driver hcasim::traces nlohmann_json::nlohmann_json EXCLUDE /stub/)

# SystemC wants an sc_main even from a program that has its own main. One that has an sc_main leaves this out.
add_library(hcasim_sc_main STATIC stub/sc_main.cpp)
add_library(hcasim::sc_main ALIAS hcasim_sc_main)
set_target_properties(hcasim_sc_main PROPERTIES EXPORT_NAME sc_main)
target_link_options(hcasim_sc_main INTERFACE LINKER:--undefined=sc_main)
set_property(GLOBAL APPEND PROPERTY HCASIM_LIBRARIES hcasim_sc_main)
if(HCASIM_SANITIZE)
  target_compile_definitions(hcasim_sc_main PRIVATE HCASIM_SANITIZE)
endif()
