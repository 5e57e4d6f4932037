# Generates "proto/NAME.pb-c.h" and "proto/numbers.h" from proto/.
find_program(PROTOC_C protoc-c)
if(NOT PROTOC_C)
    message(FATAL_ERROR "spanfold needs protoc-c. Install the package protobuf-c-compiler.")
endif()
file(GLOB proto_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated}/proto)

set(proto_outputs "")
foreach(proto_file IN LISTS proto_files)
    get_filename_component(stem ${proto_file} NAME_WE)
    list(APPEND proto_outputs ${generated}/proto/${stem}.pb-c.c ${generated}/proto/${stem}.pb-c.h)
endforeach()
add_custom_command(OUTPUT ${proto_outputs}
                   COMMAND ${PROTOC_C} -I ${PROJECT_SOURCE_DIR} --c_out=${generated} ${proto_files}
                   DEPENDS ${proto_files}
                   VERBATIM)
add_custom_command(OUTPUT ${generated}/proto/numbers.h
                   COMMAND ${CMAKE_COMMAND} "-DINPUTS=${proto_files}"
                           -DOUTPUT=${generated}/proto/numbers.h
                           -P ${CMAKE_CURRENT_LIST_DIR}/ProtoNumbers.cmake
                   DEPENDS ${proto_files} ${CMAKE_CURRENT_LIST_DIR}/ProtoNumbers.cmake
                   VERBATIM)
add_custom_target(spanfold_generated DEPENDS ${proto_outputs} ${generated}/proto/numbers.h)

# An archive, so that a program links, and relocates at start-up, only the descriptors that it uses.
add_library(spanfold_proto STATIC ${proto_outputs})
add_dependencies(spanfold_proto spanfold_generated)
target_include_directories(spanfold_proto SYSTEM PUBLIC ${generated})
target_compile_options(spanfold_proto PRIVATE -O1)
target_link_libraries(spanfold_proto PUBLIC PkgConfig::SPANFOLD_LINKED)

target_sources(spanfold_core PRIVATE proto/put.c proto/schema.c)
target_include_directories(spanfold_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(spanfold_core PUBLIC spanfold_proto)
add_dependencies(spanfold_core spanfold_generated)
