# The decoders are used directly, because only they can tell a cut-off archive from a whole one.
find_package(ZLIB REQUIRED)
find_package(BZip2 REQUIRED)
find_package(LibLZMA REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

hcasim_library(traces USES hcasim::base PRIVATE ZLIB::ZLIB BZip2::BZip2 LibLZMA::LibLZMA ${ZSTD_LIBRARY})
target_link_libraries(hcasim_traces PRIVATE nlohmann_json::nlohmann_json)

option(HCASIM_OTF2 "Read OTF2 archives, if the OTF2 library is installed" ON)
find_path(OTF2_INCLUDE_DIR otf2/otf2.h)
find_library(OTF2_LIBRARY NAMES open-trace-format2 otf2)
if(HCASIM_OTF2 AND OTF2_INCLUDE_DIR AND OTF2_LIBRARY)
  target_include_directories(hcasim_traces SYSTEM PUBLIC $<BUILD_INTERFACE:${OTF2_INCLUDE_DIR}>)
  target_link_libraries(hcasim_traces PUBLIC ${OTF2_LIBRARY})
  target_compile_definitions(hcasim_traces PUBLIC HCASIM_HAVE_OTF2)
else()
  message(STATUS "Building without the OTF2 library: OTF2 archives will need otf2-print first")
endif()
