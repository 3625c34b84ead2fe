hcasim_library(host_driver USES hcasim::firmware_cmds)
