#include "api/built.h"

#include "support/kept.h"

const char *built_path(const char *name)
{
    return format("%s/%s", BUILD_PATH, name);
}

const char *example_plugin(const char *name)
{
    return built_path(format("examples/%s.so", name));
}

static void free_registry(void *registry)
{
    spf_registry_free(registry);
}

spf_registry *empty_registry(void)
{
    spf_registry *registry;
    spf_error error;
    cr_assert_eq(spf_registry_create(&registry, &error), SPF_OK);
    return keep_until_exit(registry, free_registry);
}

spf_registry *example_registry(void)
{
    static const char *const names[] = {"ninja_log", "timing_log", "gaps", "html_table"};
    spf_registry *registry = empty_registry();
    spf_error error;
    for (size_t i = 0; i < SPF_COUNT(names); i++)
        cr_assert_eq(spf_registry_load(registry, example_plugin(names[i]), &error), SPF_OK, "%s",
                     error.message);
    return registry;
}
