find_package(pugixml CONFIG REQUIRED)

hcasim_library(report USES hcasim::studies PRIVATE pugixml::pugixml tomlplusplus::tomlplusplus)
include(html/assets.cmake)
