# Run by cpack. dpkg-shlibdeps cannot see the libraries that are loaded on first use, and the names
# of their packages differ between releases, so this asks dpkg which package holds each.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
    return()
endif()

set(depends "")
foreach(library IN LISTS CPACK_SPANFOLD_LOADED_LIBRARIES)
    file(REAL_PATH ${library} file)
    # dpkg may know it under /lib or under /usr/lib.
    string(REGEX REPLACE "^/usr" "" file ${file})
    execute_process(COMMAND dpkg-query --search *${file} OUTPUT_VARIABLE owner
                    COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    list(APPEND depends ${package})
endforeach()
list(APPEND depends ${CPACK_SPANFOLD_RUN_TIME_PACKAGES})
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
