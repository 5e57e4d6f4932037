# Finds the libraries, and takes the parts that are switched off out of `library_sources`.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

# Stops if a library is missing. Each is given as PKG-CONFIG-MODULE=DEBIAN-PACKAGE.
function(require_libraries result alternative)
    set(modules "")
    set(missing "")
    foreach(library IN LISTS ARGN)
        string(REGEX MATCH "(.*)=(.*)" ignored ${library})
        set(module ${CMAKE_MATCH_1})
        set(package ${CMAKE_MATCH_2})
        list(APPEND modules ${module})
        pkg_check_modules(MODULE_${module} QUIET ${module})
        if(NOT MODULE_${module}_FOUND)
            string(APPEND missing " ${package}")
        endif()
    endforeach()
    if(missing)
        message(FATAL_ERROR "Missing libraries. Install${missing} (as Debian and Ubuntu name them)"
                           "${alternative}.")
    endif()
    set(${result} ${modules} PARENT_SCOPE)
endfunction()

# Declares the option SPANFOLD_WITH_<name>. A part loads its LIBRARIES on first use, so the build
# takes only their headers. When it is off, src/absent/<name>.c replaces the SOURCES (a pattern).
# PACKAGES is what else it needs at run time, in the words of a Debian package's Depends.
macro(optional_part name description)
    cmake_parse_arguments(part "" SOURCES "LIBRARIES;PACKAGES" ${ARGN})
    option(SPANFOLD_WITH_${name} "${description}" ON)
    if(SPANFOLD_WITH_${name})
        set(alternative ", or pass -DSPANFOLD_WITH_${name}=OFF to go without ${description}")
        require_libraries(modules "${alternative}" ${part_LIBRARIES})
        list(APPEND LOADED_MODULES ${modules})
        list(APPEND RUN_TIME_PACKAGES ${part_PACKAGES})
    else()
        string(TOLOWER ${name} stem)
        list(FILTER library_sources EXCLUDE REGEX "${part_SOURCES}")
        list(APPEND library_sources src/absent/${stem}.c)
        list(APPEND ABSENT_PARTS ${name})
    endif()
endmacro()

set(LINKED_LIBRARIES inih=libinih-dev libisal=libisal-dev libzstd=libzstd-dev
                     libpcre2-8=libpcre2-dev libprotobuf-c=libprotobuf-c-dev)
require_libraries(LINKED_MODULES "" ${LINKED_LIBRARIES})
require_libraries(INLINED_MODULES "" libxxhash=libxxhash-dev)
require_libraries(LOADED_MODULES "" libseccomp=libseccomp-dev)

optional_part(ARCHIVES "reading zip and tar archives"
              LIBRARIES libarchive=libarchive-dev
              SOURCES "^src/io/(archive|libarchive)[.]c$")
optional_part(PLOTS "drawing plots"
              LIBRARIES cairo=libcairo2-dev
              PACKAGES fonts-dejavu-core
              SOURCES "^src/(api/plot[.]c$|writers/plot/)")
optional_part(SERVER "opening captures in the Perfetto UI"
              LIBRARIES libmicrohttpd=libmicrohttpd-dev
              SOURCES "^src/server/")
optional_part(TRACE_DAT "reading trace.dat files"
              LIBRARIES libtracecmd=libtracecmd-dev libtraceevent=libtraceevent-dev
                        libtracefs=libtracefs-dev
              SOURCES "^src/readers/tracedat/(child|merge|render|libtracecmd)[.]c$")

pkg_check_modules(SPANFOLD_LINKED REQUIRED QUIET IMPORTED_TARGET ${LINKED_MODULES})
pkg_check_modules(INCLUDED REQUIRED QUIET ${INLINED_MODULES} ${LOADED_MODULES})
