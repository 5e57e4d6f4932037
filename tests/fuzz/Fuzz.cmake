# The harness under libFuzzer, which only clang can link. See tools/fuzz.
file(GLOB_RECURSE fuzz_sources CONFIGURE_DEPENDS fuzz/*.c)
list(FILTER fuzz_sources EXCLUDE REGEX "_test[.]c$")
add_executable(spanfold_fuzzer EXCLUDE_FROM_ALL ${fuzz_sources} $<TARGET_OBJECTS:spanfold_commands>)
set_target_properties(spanfold_fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(spanfold_fuzzer PRIVATE . ${PROJECT_SOURCE_DIR}/src
                                                   ${INCLUDED_INCLUDE_DIRS})
target_compile_options(spanfold_fuzzer PRIVATE -Wall)
target_link_options(spanfold_fuzzer PRIVATE -fsanitize=fuzzer)
target_link_libraries(spanfold_fuzzer PRIVATE spanfold_core z)

# The library's coverage guides the search. Without that, the harness's own lets libFuzzer start.
if(CMAKE_C_FLAGS MATCHES fuzzer)
    target_compile_definitions(spanfold_core PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
    target_compile_options(spanfold_fuzzer PRIVATE -fno-sanitize=fuzzer-no-link)
elseif(CMAKE_C_COMPILER_ID STREQUAL Clang)
    target_compile_options(spanfold_fuzzer PRIVATE -fsanitize=fuzzer-no-link)
endif()

# For engine/recycle.c.
foreach(function malloc calloc realloc free mmap64 munmap)
    target_link_options(spanfold_fuzzer PRIVATE LINKER:--wrap=${function})
endforeach()
