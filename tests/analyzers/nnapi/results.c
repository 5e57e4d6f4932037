#include "analyzers/nnapi/results.h"

#include <inttypes.h>

#include "base/number.h"

static void add_thread(spf_buffer *out, spf_text line)
{
    spf_text pid = spf_trim(spf_take_until(&line, '/'));
    spf_text tid = spf_take_until(&line, ':');
    while (line.length) {
        spf_text event = spf_trim(spf_take_until(&line, ','));
        int64_t us;
        cr_assert(spf_take_scaled(&event, 3, &us));
        spf_text name = spf_trim(event);
        spf_buffer_printf(out,
                          "  task-%.*s (%5.*s) [000] ...1 %" PRId64 ".%06" PRId64
                          ": tracing_mark_write: %c|%.*s%s%.*s\n",
                          SPF_TEXT_ARGS(tid), SPF_TEXT_ARGS(pid), 100 + us / 1000000, us % 1000000,
                          name.length ? 'B' : 'E', SPF_TEXT_ARGS(pid), name.length ? "|" : "",
                          SPF_TEXT_ARGS(name));
    }
}

const char *write_marks(const char *script)
{
    spf_buffer out = {0};
    spf_buffer_add(&out, SPF_TEXT("# tracer: nop\n"));
    for (spf_text rest = spf_text_of(script); rest.length;)
        add_thread(&out, spf_take_until(&rest, '\n'));
    const char *path = write_scratch("marks.txt", spf_buffer_text(&out));
    spf_buffer_free(&out);
    return path;
}

/* Kept for the life of the test, as all that the support functions return is. */
static json_value all_values[1 << 17];
static size_t values_used;

results parse_results(const char *json)
{
    results found = {.values = all_values + values_used};
    const char *prefixes[8] = {0};
    size_t depth = 0;
    for (spf_text rest = spf_text_of(json); rest.length;) {
        spf_text line = spf_trim(spf_take_until(&rest, '\n'));
        line.length -= spf_ends_with(line, SPF_TEXT(","));
        if (spf_text_equals(line, SPF_TEXT("{"))) {
            prefixes[depth++] = format("%zu", found.run_count++);
        } else if (spf_text_equals(line, SPF_TEXT("}"))) {
            cr_assert(depth-- > 0);
        } else if (spf_take_prefix(&line, SPF_TEXT("\""))) {
            cr_assert(depth > 0 && depth < SPF_COUNT(prefixes));
            spf_text key = spf_take_until(&line, '"');
            const char *path = format("%s.%.*s", prefixes[depth - 1], SPF_TEXT_ARGS(key));
            cr_assert(spf_take_prefix(&line, SPF_TEXT(": ")));
            if (spf_text_equals(line, SPF_TEXT("{"))) {
                prefixes[depth++] = path;
                continue;
            }
            cr_assert(values_used < SPF_COUNT(all_values));
            all_values[values_used++] = (json_value){path, format("%.*s", SPF_TEXT_ARGS(line))};
            found.count++;
        }
    }
    return found;
}

results analyze_file(const char *path, const char *flags)
{
    shell_result run = run_shell("spanfold nnapi --json %s '%s'", flags, path);
    cr_assert(run.status == 0, "%s", run.err);
    results found = parse_results(run.out);
    found.diagnostics = run.err;
    return found;
}

results analyze_marks(const char *script)
{
    results found = analyze_file(write_marks(script), "");
    expect_consistent(found);
    return found;
}

const char *text_at(results found, const char *path)
{
    for (size_t i = 0; i < found.count; i++)
        if (strcmp(found.values[i].path, path) == 0)
            return found.values[i].text;
    return NULL;
}

static double number_of(const char *text)
{
    return strcmp(text, "null") == 0 ? NAN : strtod(text, NULL);
}

double number_at(results found, const char *path)
{
    const char *text = text_at(found, path);
    cr_assert(text != NULL, "no %s", path);
    return number_of(text);
}

void expect_consistent(results found)
{
    double sum = 0;
    bool driver_executes = false;
    for (const json_value *value = found.values; value < found.values + found.count; value++) {
        if (value->text[0] == '-')
            cr_expect_fail("%s is %s", value->path, value->text);
        if (!strstr(value->path, ".self_times."))
            continue;
        if (strstr(value->path, "self_times.PE.LD"))
            driver_executes =
                number_at(found, format("%ld.times.PE.LD", strtol(value->path, NULL, 10))) > 0;
        if (!strstr(value->path, ".LT")) {
            sum += fmax(number_of(value->text), 0);
            continue;
        }
        /* In Overall, a driver that executed nothing is taken from no other layer. */
        if (driver_executes || !strstr(value->path, ".PO."))
            cr_expect(fabs(number_of(value->text) - sum) < 1e-6, "%s is %s, but its column has %f",
                      value->path, value->text, sum);
        sum = 0;
    }
}
