find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
get_property(libraries GLOBAL PROPERTY HCASIM_LIBRARIES)

# Test code is compiled without optimization: it is most of the build time and little of the run time.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(test_support PUBLIC ${libraries} Catch2::Catch2 rapidcheck nlohmann_json::nlohmann_json)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "HCASIM_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";HCASIM_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

# Tests tagged [long] take minutes under the sanitizers, and run code that shorter tests run too.
if(HCASIM_SANITIZE)
  set(selection "~[long]~[.]")
endif()

# Each folder is one test program, FOLDER_tests, made of the *_test.cpp files and their helpers under it.
file(GLOB_RECURSE test_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*_test.cpp)
list(TRANSFORM test_files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder ${folders})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/programs/|/released/stored/")
  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_support)
  add_test(NAME ${folder} COMMAND ${folder}_tests ${selection})
endforeach()

# The examples and fuzzers have builds of their own. Here they are only compiled, for the warnings and clang-tidy.
if(NOT HCASIM_SANITIZE)
  file(GLOB outside CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/*.cpp fuzz/*.cpp)
  add_library(compiled_only OBJECT ${outside})
  set_target_properties(compiled_only PROPERTIES UNITY_BUILD OFF)
  target_link_libraries(compiled_only PRIVATE ${libraries})
endif()

# Programs that tests run bring their own CMakeLists.txt.
file(GLOB lists CONFIGURE_DEPENDS */*/programs/CMakeLists.txt)
foreach(list ${lists})
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
