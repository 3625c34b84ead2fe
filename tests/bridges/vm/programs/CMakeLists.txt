if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  return()
endif()

add_executable(exchange_pair exchange_pair.cpp)
target_compile_options(exchange_pair PRIVATE -fno-sanitize=all -mno-red-zone)
target_link_options(exchange_pair PRIVATE -fno-sanitize=all)
add_dependencies(bridges_tests exchange_pair)
