cmake_minimum_required(VERSION 3.25)
project(embed LANGUAGES CXX)

find_package(hcasim 0.1 REQUIRED)

add_executable(embed main.cpp)
# hcasim::testbench only reads the config here. This program has its own sc_main, so hcasim::sc_main stays out.
target_link_libraries(embed PRIVATE hcasim::model hcasim::testbench)
