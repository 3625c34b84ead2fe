hcasim_library(report USES hcasim::studies)
include(html/assets.cmake)
