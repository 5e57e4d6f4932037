# libspanfold, shared and static, from the one set of objects.
add_library(spanfold_shared SHARED $<TARGET_OBJECTS:spanfold_core>)
target_link_libraries(spanfold_shared PRIVATE spanfold_proto ${LIBRARY_DEPENDENCIES})
target_link_options(spanfold_shared PRIVATE LINKER:-Bsymbolic-functions LINKER:--exclude-libs,ALL)
set_target_properties(spanfold_shared PROPERTIES EXPORT_NAME spanfold VERSION ${PROJECT_VERSION}
                                                 SOVERSION ${PROJECT_VERSION_MAJOR})

add_library(spanfold_static STATIC $<TARGET_OBJECTS:spanfold_core> $<TARGET_OBJECTS:spanfold_proto>)
target_link_libraries(spanfold_static PRIVATE ${LIBRARY_DEPENDENCIES})
set_target_properties(spanfold_static PROPERTIES EXPORT_NAME static)

# All that a plugin needs.
add_library(spanfold_headers INTERFACE)
target_include_directories(spanfold_headers INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(spanfold_headers PROPERTIES EXPORT_NAME headers)

foreach(library spanfold_shared spanfold_static)
    set_target_properties(${library} PROPERTIES OUTPUT_NAME spanfold)
    target_link_libraries(${library} PUBLIC spanfold_headers)
endforeach()
add_library(spanfold::spanfold ALIAS spanfold_shared)
add_library(spanfold::static ALIAS spanfold_static)
add_library(spanfold::headers ALIAS spanfold_headers)

# Relative to the prefix, so that an installation finds its plugins wherever it is moved.
include(GNUInstallDirs)
file(RELATIVE_PATH program_dir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_BINDIR})
file(RELATIVE_PATH library_dir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
set(SPANFOLD_PLUGIN_DIR ${library_dir}/spanfold/plugins)
set_property(SOURCE src/api/plugin_files.c PROPERTY COMPILE_DEFINITIONS
             SPF_PROGRAM_DIR="${program_dir}" SPF_LIBRARY_DIR="${library_dir}"
             SPF_PLUGIN_DIR="${SPANFOLD_PLUGIN_DIR}")
