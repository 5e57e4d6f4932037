# Generates "packs.inc": an initialiser with the name and text of each file in packs/.
file(GLOB pack_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/packs/*.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pack_files})

set(initialisers "")
foreach(pack_file IN LISTS pack_files)
    get_filename_component(name ${pack_file} NAME_WE)
    file(READ ${pack_file} digits HEX)
    # An array, since C promises string literals of only 4,095 characters.
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," characters "${digits}")
    string(APPEND initialisers "{\"${name}\", (const char[]){${characters}0}},\n")
endforeach()
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/packs.inc CONTENT "${initialisers}")
target_include_directories(spanfold_core PRIVATE ${PROJECT_BINARY_DIR}/generated)
