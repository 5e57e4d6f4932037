#include "base/budget.h"

#include "support/support.h"

static uint64_t limit_for(const char *membership, const char *files)
{
    write_scratch("groups", spf_text_of(membership));
    shell_result made =
        run_shell("put() { mkdir -p \"fs/$(dirname $1)\"; echo $2 >fs/$1; }; %s", files);
    cr_assert_eq(made.status, 0, "%s", made.err);
    return spf_cgroup_memory_limit(scratch_path("groups"), scratch_path("fs"));
}

Test(budget, the_tightest_ancestor_decides)
{
    cr_expect_eq(limit_for("0::/a/b/c\n", "put a/b/c/memory.max max; put a/b/memory.max 900;"
                                          "put a/memory.max 700; put other/memory.max 5"),
                 700);
}

Test(budget, throttling_counts_as_a_limit)
{
    cr_expect_eq(limit_for("0::/a\n", "put a/memory.max 900; put a/memory.high 600"), 600);
}

Test(budget, a_container_has_its_limit_at_the_root)
{
    cr_expect_eq(limit_for("5:cpu:/x\n4:memory:/docker/1f\n0::/\n",
                           "put memory/memory.limit_in_bytes 512; put cpu/x/memory.max 5"),
                 512);
}

Test(budget, no_group_is_no_limit)
{
    cr_expect_eq(limit_for("0::/\n", "put memory.max max"), UINT64_MAX);
    cr_expect_eq(spf_cgroup_memory_limit(scratch_path("absent"), scratch_path("fs")), UINT64_MAX);
}

Test(budget, the_default_is_at_most_a_gigabyte)
{
    cr_expect_leq(spf_memory_budget(0), 1000000000);
    cr_expect_gt(spf_memory_budget(0), 0);
    cr_expect_eq(spf_memory_budget((uint64_t)5 << 30), (uint64_t)5 << 30);
}
