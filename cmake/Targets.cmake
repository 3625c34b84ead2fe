# hcasim_library(NAME [USES targets...] [PRIVATE targets...] [SOURCES generated...] [EXCLUDE regex])
# makes hcasim::NAME from every source file under the current folder.
function(hcasim_library name)
  cmake_parse_arguments(arg "" "EXCLUDE" "USES;PRIVATE;SOURCES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  add_library(hcasim_${name} STATIC ${sources} ${arg_SOURCES})
  add_library(hcasim::${name} ALIAS hcasim_${name})
  set_target_properties(hcasim_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(hcasim_${name} PUBLIC cxx_std_20)
  target_include_directories(hcasim_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
                                                   $<INSTALL_INTERFACE:include/hcasim>)
  target_link_libraries(hcasim_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE})
  set_property(GLOBAL APPEND PROPERTY HCASIM_LIBRARIES hcasim_${name})
  if(name MATCHES "^(model|host_driver|testbench|traces)$")
    # The per-I/O path is many small functions, and GCC's default budget for inlining runs out in a unity build.
    target_compile_options(hcasim_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=300>)
  endif()
  if(name MATCHES "^(model|host_driver)$")
    # GCC takes the code behind a row of checks for cold, and packs pairs of times into vectors at a loss.
    target_compile_options(hcasim_${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:
      --param=hot-bb-frequency-fraction=1000000 --param=large-function-growth=1000 --param=large-stack-frame-growth=10000
      --param=early-inlining-insns=60 --param=max-inline-insns-auto=80 -fno-tree-slp-vectorize>)
  endif()
endfunction()

# hcasim_embed(OUTPUT FUNCTION ROOT files...) writes a source file that defines
# `std::span<const hcasim::EmbeddedFile> hcasim::FUNCTION()`, with each file named by its path under ROOT.
function(hcasim_embed output function root)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DROOT=${root} "-DFILES=${ARGN}"
            -P ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    DEPENDS ${ARGN} ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake
    VERBATIM)
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
