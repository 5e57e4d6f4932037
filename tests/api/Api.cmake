# What the tests of the library's interface load and run.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples EXCLUDE_FROM_ALL)
set(examples ninja_log timing_log gaps html_table longest)
foreach(example IN LISTS examples)
    target_compile_options(${example} PRIVATE ${STRICT_WARNINGS})
endforeach()

add_library(earlier_plugin MODULE EXCLUDE_FROM_ALL api/plugins/earlier.c)
add_dependencies(spanfold_tests earlier_plugin spanfold_shared ${examples})
set_property(SOURCE api/built.c PROPERTY COMPILE_DEFINITIONS BUILD_PATH="${PROJECT_BINARY_DIR}")

# For api/allocations.c. Large-file support gives mmap its other name.
foreach(function malloc calloc realloc reallocarray aligned_alloc strdup strndup vasprintf free
                 mmap64 mremap munmap pthread_create)
    target_link_options(spanfold_tests PRIVATE LINKER:--wrap=${function})
endforeach()
