hcasim_library(report USES hcasim::studies)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/html/assets.cmake)
  include(html/assets.cmake)
endif()
