# Defines hcasim::systemc. SystemC links only if SC_CPLUSPLUS names the standard it was itself built with,
# which is part of the name of its version-check symbol.

if(TARGET hcasim::systemc)
  return()
endif()

# One that was installed by CMake has a CMake package, and one from autotools or Debian has a systemc.pc.
find_package(SystemCLanguage CONFIG QUIET)
if(SystemCLanguage_FOUND)
  set(systemc_target SystemC::systemc)
  get_target_property(systemc_library SystemC::systemc LOCATION)
else()
  pkg_check_modules(HCASIM_SYSTEMC IMPORTED_TARGET systemc)
  if(NOT HCASIM_SYSTEMC_FOUND)
    message(FATAL_ERROR "SystemC was not found. Install libsystemc-dev, or add its prefix to CMAKE_PREFIX_PATH")
  endif()
  set(systemc_target PkgConfig::HCASIM_SYSTEMC)
  list(GET HCASIM_SYSTEMC_LINK_LIBRARIES 0 systemc_library)
endif()
file(STRINGS ${systemc_library} systemc_symbol REGEX "sc_api_version_[0-9_]+cxx[0-9]+L" LIMIT_COUNT 1)

add_library(hcasim::systemc INTERFACE IMPORTED GLOBAL)
target_link_libraries(hcasim::systemc INTERFACE ${systemc_target})
target_compile_definitions(hcasim::systemc INTERFACE SC_INCLUDE_DYNAMIC_PROCESSES)
if(systemc_symbol MATCHES "cxx([0-9]+L)")
  target_compile_definitions(hcasim::systemc INTERFACE SC_CPLUSPLUS=${CMAKE_MATCH_1})
endif()
