#include "api/built.h"

#define HEADERS PROJECT_ROOT "/include/spanfold/*.h"
#define STRICT "-I " PROJECT_ROOT "/include -Wall -Wextra -Wpedantic -Wconversion -Werror"

/* A line for each function that a header declares and does not define. */
#define DECLARED                                              \
    "grep -hvE '^(static|typedef| *(/?\\*|return))' " HEADERS \
    " | grep -oE '\\bspf_\\w+\\(' | tr -d '(' | sort -u"

Test(headers, each_compiles_alone_as_c_and_as_cpp)
{
    shell_result result = run_shell("cc -x c -std=c11 -fsyntax-only " STRICT " " HEADERS
                                    " && c++ -x c++ -std=c++11 -fsyntax-only " STRICT " " HEADERS);
    cr_expect_eq(result.status, 0, "%.900s", result.err);
}

Test(headers, the_shared_library_exports_what_they_declare_and_no_more)
{
    shell_result result =
        run_shell(DECLARED " > declared && grep -c spf_trace_load$ declared && "
                           "nm -Dj --defined-only %s | grep -v ^__lsan_ | sort | diff declared -",
                  built_path("libspanfold.so"));
    expect_text(result.out, "1\n");
    cr_expect_eq(result.status, 0);
}

Test(headers, cpp_gets_every_function_from_one_header_with_c_linkage)
{
    shell_result result =
        run_shell(DECLARED " > declared && sed 's/.*/auto use_& = \\&&;/' declared > all.cc && "
                           "c++ -c -include spanfold/spanfold.h " STRICT " all.cc && "
                           "nm -uj all.o | sort | diff declared -");
    cr_expect_eq(result.status, 0, "%.400s%.400s", result.out, result.err);
}

Test(headers, the_command_uses_only_what_is_exported)
{
    shell_result result =
        run_shell(DECLARED " > declared && find %s -path '*/tools/command/*.o' | xargs nm -uj | "
                           "grep ^spf_ | sort -u > used && grep -c spf_trace_load$ used && "
                           "comm -13 declared used",
                  built_path("CMakeFiles"));
    expect_text(result.out, "1\n");
}
