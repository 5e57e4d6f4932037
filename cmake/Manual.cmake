# The manual page and the completions, written by a program that links the command's own tables.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "No manual page or completions: they need CMAKE_CROSSCOMPILING_EMULATOR")
    return()
endif()

file(GLOB manual_sources CONFIGURE_DEPENDS tools/manual/*.c)
add_executable(write_manual ${manual_sources})
target_include_directories(write_manual PRIVATE tools src)
target_link_libraries(write_manual PRIVATE spanfold_commands)

function(write_manual kind name destination)
    set(template ${PROJECT_SOURCE_DIR}/tools/manual/template.${kind})
    set(output ${PROJECT_BINARY_DIR}/manual/${name})
    add_custom_command(OUTPUT ${output}
                       COMMAND write_manual ${kind} ${template} ${output}
                       DEPENDS write_manual ${template}
                       VERBATIM)
    add_custom_target(manual_${kind} ALL DEPENDS ${output})
    install(FILES ${output} DESTINATION ${destination})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
write_manual(man spanfold.1 ${CMAKE_INSTALL_MANDIR}/man1)
write_manual(bash spanfold ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
write_manual(zsh _spanfold ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
