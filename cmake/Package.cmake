# `cpack -G DEB` makes one package of all that `cmake --install` installs.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The spanfold maintainers" CACHE STRING "The package's maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
string(JOIN "\n" CPACK_DEBIAN_PACKAGE_DESCRIPTION
       "spanfold reads Perfetto, Chrome JSON, systrace, ftrace and other captures,"
       "converts between them, and reports where the time went. This package has the"
       "command, the C library with its headers, and the firmware recorder's source.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

if(SPANFOLD_WITH_SERVER)
    # `open` starts the browser through it, and otherwise prints the address.
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS xdg-utils)
endif()

# Linking the static library takes these.
list(TRANSFORM LINKED_LIBRARIES REPLACE ".*=" "" OUTPUT_VARIABLE suggested)
list(JOIN suggested ", " CPACK_DEBIAN_PACKAGE_SUGGESTS)

# A module's own library comes first.
foreach(module IN LISTS LOADED_MODULES)
    pkg_check_modules(MODULE_${module} QUIET ${module})
    list(GET MODULE_${module}_LINK_LIBRARIES 0 library)
    list(APPEND CPACK_SPANFOLD_LOADED_LIBRARIES ${library})
endforeach()
set(CPACK_SPANFOLD_RUN_TIME_PACKAGES ${RUN_TIME_PACKAGES})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDepends.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)
include(CPack)
