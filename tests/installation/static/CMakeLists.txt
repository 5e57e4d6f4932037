# Links the C file that PROGRAM names with an installed static library.
cmake_minimum_required(VERSION 3.19)
project(static_linking LANGUAGES C)

find_package(spanfold 0.1 REQUIRED COMPONENTS static)
add_executable(longest ${PROGRAM})
target_link_libraries(longest PRIVATE spanfold::static)
