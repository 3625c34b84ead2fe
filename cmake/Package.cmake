# `cpack` in the build folder makes a Debian package. It needs dpkg-dev and file.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The hcasim project")
set(CPACK_PACKAGE_DESCRIPTION
    "Compares memory registration modes, replays recorded workloads and checks latency
models on a SystemC model of the adapter. Includes the C++ libraries.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Needed only to build against the libraries.
set(development cmake g++ pkg-config libsystemc-dev libboost-context-dev libfmt-dev libtomlplusplus-dev libpugixml-dev
                nlohmann-json3-dev libnlopt-cxx-dev libnlopt-dev zlib1g-dev libarchive-dev libzstd-dev
                libboost-filesystem-dev libicu-dev libcsv-dev libopen-trace-format2-dev)
list(JOIN development ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)
# With these, the first `hcasim vm` fetches and builds the rest for itself.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, libc6-dev, python3, dpkg-dev")
include(CPack)
