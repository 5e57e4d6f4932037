# Run by cpack on the staged files, where Debian's places differ from the usual ones.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()

set(share ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
file(RENAME ${share}/doc/spanfold/LICENSE ${share}/doc/spanfold/copyright)
if(EXISTS ${share}/man)
    file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
    execute_process(COMMAND gzip -9n ${share}/man/man1/spanfold.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
