hcasim_library(host_driver USES hcasim::firmware_cmds)
# As in the model, one I/O passes through most of the files.
set_target_properties(hcasim_host_driver PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
