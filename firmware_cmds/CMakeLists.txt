hcasim_library(firmware_cmds USES hcasim::base)
