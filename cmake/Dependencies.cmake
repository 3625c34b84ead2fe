# Libraries that several folders use. One that a single folder needs is found there.

find_package(PkgConfig REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context filesystem program_options)
find_package(fmt 9 REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  # From here on fmt/core.h leaves out fmt::format unless it is asked for.
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json 3.10 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
include(SystemC)
