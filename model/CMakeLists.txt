hcasim_library(model USES hcasim::firmware_cmds hcasim::systemc)
