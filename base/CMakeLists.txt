# The shipped configs are compiled in, so the program needs no data folder.
file(GLOB_RECURSE shipped CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/configs/*.toml)
hcasim_embed(${CMAKE_CURRENT_BINARY_DIR}/shipped_configs.cpp shipped_configs ${PROJECT_SOURCE_DIR}/configs ${shipped})

find_package(ICU REQUIRED COMPONENTS uc i18n)
find_library(CSV_LIBRARY csv REQUIRED)

hcasim_library(base USES fmt::fmt Boost::headers PRIVATE tomlplusplus::tomlplusplus ICU::i18n ICU::uc ${CSV_LIBRARY}
               SOURCES ${CMAKE_CURRENT_BINARY_DIR}/shipped_configs.cpp)
target_compile_definitions(hcasim_base PRIVATE HCASIM_VERSION="${PROJECT_VERSION}")
