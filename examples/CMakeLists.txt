# Builds against an installed spanfold:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.18)
project(spanfold_examples LANGUAGES C)

# The targets are there already when spanfold's own tests build these.
if(NOT TARGET spanfold::spanfold)
    find_package(spanfold REQUIRED)
endif()

foreach(plugin ninja_log timing_log gaps html_table)
    add_library(${plugin} MODULE plugins/${plugin}.c)
    set_target_properties(${plugin} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden)
    target_link_libraries(${plugin} PRIVATE spanfold::headers)
endforeach()

add_executable(longest embedding/longest.c)
target_link_libraries(longest PRIVATE spanfold::spanfold)
