hcasim_library(model USES hcasim::firmware_cmds hcasim::systemc)

# The per-I/O path is many small functions, and GCC's default budget for inlining runs out in a unity build.
target_compile_options(hcasim_model PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=300>)
