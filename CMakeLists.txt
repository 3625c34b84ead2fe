cmake_minimum_required(VERSION 3.25)
project(hcasim VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Cycle-approximate model of memory registration on mthca InfiniBand adapters")

option(HCASIM_TESTS "Build the tests and benchmarks" ON)
option(HCASIM_WERROR "Treat compiler warnings as errors" OFF)
option(HCASIM_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Toolchain)
include(Dependencies)
include(Targets)

foreach(folder base firmware_cmds model host_driver traces testbench studies report bridges cli)
  add_subdirectory(${folder})
endforeach()

include(Install)

if(HCASIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(tests/benchmarks)
endif()

option(HCASIM_FUZZ "Build the libFuzzer programs; needs Clang" OFF)
if(HCASIM_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
