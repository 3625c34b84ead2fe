# A report works offline, so its scripts and style sheet are compiled into the program.
find_file(HCASIM_CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
          PATHS /usr/share/javascript/chart.js /usr/local/share/javascript/chart.js
          DOC "Chart.js as one script (Debian: libjs-chart.js)" REQUIRED)
get_filename_component(chart_folder ${HCASIM_CHART_JS} DIRECTORY)
hcasim_embed(${CMAKE_CURRENT_BINARY_DIR}/chart_library.cpp chart_library ${chart_folder} ${HCASIM_CHART_JS})

file(GLOB page_assets CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/assets/*.js ${CMAKE_CURRENT_LIST_DIR}/assets/*.css)
hcasim_embed(${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp page_assets ${CMAKE_CURRENT_LIST_DIR}/assets ${page_assets})

target_sources(hcasim_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/chart_library.cpp
                                     ${CMAKE_CURRENT_BINARY_DIR}/page_assets.cpp)
