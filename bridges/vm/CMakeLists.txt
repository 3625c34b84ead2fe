# What runs in or beside a guest is compiled into the program, which writes it out when it is needed.
file(GLOB guest_files CONFIGURE_DEPENDS guest/*)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/guest_files.cpp)
hcasim_embed(${embedded} guest_files ${CMAKE_CURRENT_SOURCE_DIR}/guest ${guest_files})

hcasim_library(vm USES hcasim::testbench hcasim::bridges SOURCES ${embedded})
