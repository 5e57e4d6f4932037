# Nothing that is installed holds the prefix, so the whole tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(data_dir ${CMAKE_INSTALL_DATADIR}/spanfold)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/spanfold)
set(recorder_dir ${data_dir}/src/recorder)
set(installed ${PROJECT_BINARY_DIR}/installed)

install(TARGETS spanfold)
install(PROGRAMS tools/spanfold-cluster TYPE BIN)
install(TARGETS spanfold_shared spanfold_headers EXPORT spanfoldTargets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS spanfold_static EXPORT spanfoldStaticTargets)
install(DIRECTORY include/spanfold TYPE INCLUDE)
install(DIRECTORY DESTINATION ${SPANFOLD_PLUGIN_DIR})
# Laid out as in the source, since the example firmware finds the recorder by a relative path.
install(DIRECTORY src/recorder/ DESTINATION ${recorder_dir})
install(DIRECTORY examples DESTINATION ${data_dir} PATTERN build EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md LICENSE TYPE DOC OPTIONAL)

install(EXPORT spanfoldTargets NAMESPACE spanfold:: DESTINATION ${package_dir})
install(EXPORT spanfoldStaticTargets NAMESPACE spanfold:: DESTINATION ${package_dir})
configure_package_config_file(cmake/spanfoldConfig.cmake.in ${installed}/spanfoldConfig.cmake
                              INSTALL_DESTINATION ${package_dir}
                              PATH_VARS SPANFOLD_PLUGIN_DIR recorder_dir)
write_basic_package_version_file(${installed}/spanfoldConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${installed}/spanfoldConfig.cmake ${installed}/spanfoldConfigVersion.cmake
        DESTINATION ${package_dir})

# pkg-config finds each folder from that of its own file.
function(relate_to_pkgconfig result path)
    get_filename_component(path ${path} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    get_filename_component(base ${CMAKE_INSTALL_LIBDIR} ABSOLUTE BASE_DIR ${CMAKE_INSTALL_PREFIX})
    file(RELATIVE_PATH path ${base}/pkgconfig ${path})
    string(REGEX REPLACE "/$" "" path ${path})
    set(${result} "\${pcfiledir}/${path}" PARENT_SCOPE)
endfunction()
relate_to_pkgconfig(pc_prefix .)
relate_to_pkgconfig(pc_libdir ${CMAKE_INSTALL_LIBDIR})
relate_to_pkgconfig(pc_includedir ${CMAKE_INSTALL_INCLUDEDIR})
relate_to_pkgconfig(pc_plugindir ${SPANFOLD_PLUGIN_DIR})
relate_to_pkgconfig(pc_recorderdir ${recorder_dir})
list(JOIN SPANFOLD_LINKED_STATIC_LIBRARIES " -l" pc_private_libraries)
configure_file(cmake/spanfold.pc.in ${installed}/spanfold.pc @ONLY)
install(FILES ${installed}/spanfold.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
