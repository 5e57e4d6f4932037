# For tools/bench: a program on the shared library, with one reader inside it, and example plugins.
add_executable(bench_host EXCLUDE_FROM_ALL tools/benchmark/host.c examples/plugins/timing_log.c)
target_compile_options(bench_host PRIVATE ${STRICT_WARNINGS})
target_link_libraries(bench_host PRIVATE spanfold::spanfold)
foreach(plugin timing_log gaps html_table)
    add_library(bench_${plugin} MODULE EXCLUDE_FROM_ALL examples/plugins/${plugin}.c)
    target_link_libraries(bench_${plugin} PRIVATE spanfold::headers)
    add_dependencies(bench_host bench_${plugin})
endforeach()
