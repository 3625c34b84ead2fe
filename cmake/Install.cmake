# What `cmake --install` lays out. The program looks for the preloaded libraries in ../lib/hcasim from itself,
# so it always goes in bin/.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(TARGETS hcasim RUNTIME DESTINATION bin)
# The program has these compiled in; the copies are there to be read and adapted.
install(DIRECTORY configs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/hcasim USE_SOURCE_PERMISSIONS)
install(DIRECTORY traces/samples DESTINATION ${CMAKE_INSTALL_DATADIR}/hcasim/traces)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
# The manual links to these as they lie in the checkout.
file(RELATIVE_PATH data_from_docs ${CMAKE_INSTALL_FULL_DOCDIR} ${CMAKE_INSTALL_FULL_DATADIR}/hcasim)
set(links ${PROJECT_BINARY_DIR}/package/links)
file(MAKE_DIRECTORY ${links})
file(CREATE_LINK copyright ${links}/LICENSE SYMBOLIC)
file(CREATE_LINK ${data_from_docs}/configs ${links}/configs SYMBOLIC)
file(CREATE_LINK ${data_from_docs}/examples ${links}/examples SYMBOLIC)
install(DIRECTORY ${links}/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
# And the other way round.
file(RELATIVE_PATH docs_from_data ${CMAKE_INSTALL_FULL_DATADIR}/hcasim ${CMAKE_INSTALL_FULL_DOCDIR}/docs)
file(CREATE_LINK ${docs_from_data} ${PROJECT_BINARY_DIR}/package/docs SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/package/docs DESTINATION ${CMAKE_INSTALL_DATADIR}/hcasim)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME hcasim)

# Written at install time, from the help of the very program that is installed.
install(CODE "execute_process(COMMAND [[${PROJECT_SOURCE_DIR}/packaging/make-manual]] [[$<TARGET_FILE:hcasim>]]
                              OUTPUT_FILE [[${PROJECT_BINARY_DIR}/hcasim.1]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${PROJECT_BINARY_DIR}/hcasim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

get_property(libraries GLOBAL PROPERTY HCASIM_LIBRARIES)
install(TARGETS ${libraries} EXPORT hcasim ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])")
install(SCRIPT cmake/InstallHeaders.cmake)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hcasim)
install(EXPORT hcasim NAMESPACE hcasim:: FILE hcasimTargets.cmake DESTINATION ${package_folder})
configure_file(cmake/hcasimConfig.cmake.in package/hcasimConfig.cmake @ONLY)
write_basic_package_version_file(package/hcasimConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/hcasimConfig.cmake ${PROJECT_BINARY_DIR}/package/hcasimConfigVersion.cmake
              cmake/SystemC.cmake
        DESTINATION ${package_folder})

include(Package)
