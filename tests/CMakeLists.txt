file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.c)
list(FILTER test_sources EXCLUDE REGEX "/(api/plugins|fuzz/engine)/[^/]*$")
set(recorder ${PROJECT_SOURCE_DIR}/src/recorder/spf_recorder.c)
set_property(SOURCE ${recorder} PROPERTY COMPILE_OPTIONS ${COVERAGE_OPTIONS})
add_executable(spanfold_tests EXCLUDE_FROM_ALL ${test_sources} ${recorder}
                                               $<TARGET_OBJECTS:spanfold_commands>)
set_target_properties(spanfold_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(spanfold_tests PRIVATE . ${PROJECT_SOURCE_DIR}/src
                                                  ${INCLUDED_INCLUDE_DIRS})
target_compile_definitions(spanfold_tests PRIVATE PROJECT_ROOT="${PROJECT_SOURCE_DIR}"
                                                  COMMAND_PATH="${PROJECT_BINARY_DIR}/spanfold")
# Tests need to be quick to build more than quick to run.
target_compile_options(spanfold_tests PRIVATE -Wall -O0)
target_link_libraries(spanfold_tests PRIVATE spanfold_core PkgConfig::TESTING)
if(TARGET spanfold)
    add_dependencies(spanfold_tests spanfold)
endif()

include(api/Api.cmake)
include(fuzz/Fuzz.cmake)

add_test(NAME build_tests
         COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target spanfold_tests)
add_test(NAME spanfold_tests COMMAND spanfold_tests)
set_tests_properties(build_tests PROPERTIES FIXTURES_SETUP built)
set_tests_properties(spanfold_tests PROPERTIES FIXTURES_REQUIRED built)

# Never built here: it gives clang-tidy the example firmware's compile commands.
file(GLOB firmware_sources ${PROJECT_SOURCE_DIR}/examples/firmware/*.c)
add_library(firmware_example OBJECT EXCLUDE_FROM_ALL ${firmware_sources})
target_include_directories(firmware_example PRIVATE ${PROJECT_SOURCE_DIR}/src)

# Nor are these, which take the place of parts that are switched off.
file(GLOB absent_sources ${PROJECT_SOURCE_DIR}/src/absent/*.c)
add_library(absent_parts OBJECT EXCLUDE_FROM_ALL ${absent_sources})
target_include_directories(absent_parts PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(absent_parts PRIVATE spanfold::headers)
