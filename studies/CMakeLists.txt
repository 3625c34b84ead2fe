hcasim_library(studies USES hcasim::testbench)
