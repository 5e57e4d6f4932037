# For tools/bench: a program on the shared library, and one reader both inside it and as a plugin.
add_library(bench_plugin MODULE EXCLUDE_FROM_ALL examples/plugins/timing_log.c)
target_link_libraries(bench_plugin PRIVATE spanfold::headers)
add_executable(bench_host EXCLUDE_FROM_ALL tools/benchmark/host.c examples/plugins/timing_log.c)
target_compile_options(bench_host PRIVATE ${STRICT_WARNINGS})
target_link_libraries(bench_host PRIVATE spanfold::spanfold)
add_dependencies(bench_host bench_plugin)
