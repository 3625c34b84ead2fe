# CTest lists this as skipped where Slurm, or the right to make namespaces, is missing.
add_test(NAME slurm COMMAND ${PROJECT_SOURCE_DIR}/scripts/slurm-sandbox
                            ${CMAKE_CURRENT_SOURCE_DIR}/slurm-test $<TARGET_FILE:hcasim>)
set_tests_properties(slurm PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
