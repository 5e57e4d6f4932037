cmake_minimum_required(VERSION 3.19)
project(spanfold VERSION 0.2.1 LANGUAGES C
        DESCRIPTION "Convert and analyse performance captures")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(SPANFOLD_WERROR "Treat compiler warnings as errors" OFF)
option(SPANFOLD_COVERAGE "Count the lines of src/ that run, for tools/coverage" OFF)
set(SPANFOLD_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
if(SPANFOLD_SANITIZE)
    add_compile_options(-fsanitize=${SPANFOLD_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${SPANFOLD_SANITIZE})
endif()
if(SPANFOLD_COVERAGE)
    # gcov derives most counts from others, so one that threads raced on would spoil many.
    set(COVERAGE_OPTIONS --coverage -fprofile-update=atomic)
    add_link_options(--coverage)
endif()

set(STRICT_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla
                    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings
                    $<$<BOOL:${SPANFOLD_WERROR}>:-Werror>)

file(GLOB_RECURSE library_sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS src/*.c)
# The recorder runs in firmware, and Dependencies.cmake picks what it needs from src/absent.
list(FILTER library_sources EXCLUDE REGEX "^src/(recorder|absent)/")
include(cmake/Dependencies.cmake)

add_library(spanfold_core OBJECT ${library_sources})
target_include_directories(spanfold_core PUBLIC include PRIVATE src)
target_include_directories(spanfold_core SYSTEM PRIVATE ${INCLUDED_INCLUDE_DIRS})
target_compile_definitions(spanfold_core PRIVATE SPF_VERSION="${PROJECT_VERSION}")
target_compile_options(spanfold_core PRIVATE ${STRICT_WARNINGS} ${COVERAGE_OPTIONS}
                                             -fno-semantic-interposition)
set(LIBRARY_DEPENDENCIES PkgConfig::SPANFOLD_LINKED Threads::Threads m ${CMAKE_DL_LIBS})
target_link_libraries(spanfold_core PUBLIC ${LIBRARY_DEPENDENCIES})
include(cmake/Packs.cmake)
include(cmake/Proto.cmake)
include(cmake/Library.cmake)

file(GLOB command_sources CONFIGURE_DEPENDS tools/command/*.c)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_library(spanfold_commands OBJECT ${command_sources})
target_compile_options(spanfold_commands PUBLIC ${STRICT_WARNINGS})
# Static, so that it starts fast.
target_link_libraries(spanfold_commands PUBLIC spanfold::static)
add_executable(spanfold tools/command/main.c)
target_link_libraries(spanfold PRIVATE spanfold_commands)

include(cmake/Bench.cmake)
include(cmake/Install.cmake)
include(cmake/Manual.cmake)
include(cmake/Package.cmake)

pkg_check_modules(TESTING QUIET IMPORTED_TARGET criterion zlib)
if(TESTING_FOUND AND NOT ABSENT_PARTS)
    enable_testing()
    add_subdirectory(tests)
else()
    message(STATUS "No tests: they need Criterion, zlib and every optional part")
endif()
