find_package(NLopt CONFIG REQUIRED)

hcasim_embed(${CMAKE_CURRENT_BINARY_DIR}/shipped_tables.cpp shipped_tables ${PROJECT_SOURCE_DIR}/configs/measurements
             ${PROJECT_SOURCE_DIR}/configs/measurements/published.csv
             ${PROJECT_SOURCE_DIR}/configs/measurements/later.csv)

hcasim_library(studies USES hcasim::testbench PRIVATE NLopt::nlopt Boost::filesystem
               SOURCES ${CMAKE_CURRENT_BINARY_DIR}/shipped_tables.cpp)
