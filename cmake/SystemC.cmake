# Defines hcasim::systemc. SystemC links only if SC_CPLUSPLUS names the standard it was itself built with,
# which is part of the name of its version-check symbol.

if(TARGET hcasim::systemc)
  return()
endif()

pkg_check_modules(HCASIM_SYSTEMC REQUIRED IMPORTED_TARGET systemc)
list(GET HCASIM_SYSTEMC_LINK_LIBRARIES 0 systemc_library)
file(STRINGS ${systemc_library} systemc_symbol REGEX "sc_api_version_[0-9_]+cxx[0-9]+L" LIMIT_COUNT 1)

add_library(hcasim::systemc INTERFACE IMPORTED GLOBAL)
target_link_libraries(hcasim::systemc INTERFACE PkgConfig::HCASIM_SYSTEMC)
target_compile_definitions(hcasim::systemc INTERFACE SC_INCLUDE_DYNAMIC_PROCESSES)
if(systemc_symbol MATCHES "cxx([0-9]+L)")
  target_compile_definitions(hcasim::systemc INTERFACE SC_CPLUSPLUS=${CMAKE_MATCH_1})
endif()
