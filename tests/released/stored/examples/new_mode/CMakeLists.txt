cmake_minimum_required(VERSION 3.25)
project(new_mode LANGUAGES CXX)

find_package(hcasim 0.1 REQUIRED)

add_executable(new_mode fmr_batch.cpp)
target_link_libraries(new_mode PRIVATE hcasim::report hcasim::sc_main)
