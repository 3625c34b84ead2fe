# Each *_fuzzer.cpp is a libFuzzer program. scripts/fuzz sets the flags that instrument the libraries.
function(hcasim_fuzzer name)
  add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name}_fuzzer PRIVATE ${ARGN})
endfunction()

hcasim_fuzzer(config hcasim::testbench hcasim::sc_main)
hcasim_fuzzer(script hcasim::testbench hcasim::sc_main)
hcasim_fuzzer(table hcasim::report hcasim::sc_main)
hcasim_fuzzer(trace hcasim::traces)
