/* fixtures/fuzz has a folder for each target: what fuzzing found, and seeds that no test makes. */
#include <glob.h>

#include "fuzz/harness.h"
#include "support/support.h"

static void replay(const fuzz_target *target, const char *path)
{
    fuzz_input input = fuzz_split(read_file(path));
    cr_log_info("%s", path);
    cr_expect(target->run(input), "%s is not for its folder's target", path);
    for (input.choices = 0; input.choices < fuzz_job_count(); input.choices++)
        target->run(input);
}

Test(fuzz, kept_inputs_break_no_promise)
{
    const fuzz_target *target;
    for (size_t i = 0; (target = fuzz_target_at(i)); i++) {
        glob_t found;
        cr_assert(glob(fixture_path(format("fuzz/%s/*", target->name)), 0, NULL, &found) == 0,
                  "nothing tries the target %s", target->name);
        for (size_t j = 0; j < found.gl_pathc; j++)
            replay(target, found.gl_pathv[j]);
        globfree(&found);
    }
}
