#include "damage/samples.h"

#include <stdarg.h>
#include <stdio.h>

#include "readers/perfetto/packets.h"

static sample made;
static SPF_ARRAY(size_t) spans_by;

static void start(const char *name)
{
    made.name = name;
    made.has_no_times = false;
    made.registry = NULL;
    made.ends.count = spans_by.count = built.length = 0;
}

static void end_unit(size_t spans)
{
    size_t total = spans + (spans_by.count ? SPF_LAST(spans_by) : 0);
    cr_assert(SPF_PUSH(made.ends, built.length) && SPF_PUSH(spans_by, total));
}

#define UNIT(spans, ...) (spf_buffer_printf(&built, __VA_ARGS__), end_unit(spans))

static void add_kernel_lines(unsigned groups, const char *ending)
{
    UNIT(0, "# tracer: nop%s", ending);
    for (unsigned i = 0; i < groups; i++) {
        const char *at = format("app-17 [000] 1.%05u", i);
        UNIT(1, "%s1: tracing_mark_write: B|17|work%ux%s", at, i, ending);
        UNIT(0, "%s2: tracing_mark_write: C|17|level|%u%s", at, 1000 + i, ending);
        UNIT(0, "%s3: disk_read: sector=%u%s", at, 7000 + i, ending);
        UNIT(0, "%s%u: tracing_mark_write: E|17%s", at, 4 + i % 5, ending);
    }
}

static void make_ftrace(unsigned groups)
{
    add_kernel_lines(groups, "\n");
}

static void make_systrace(unsigned groups)
{
    UNIT(0, "<html>\n<script class=\"trace-data\" type=\"application/text\">\n");
    add_kernel_lines(groups, "\n");
    UNIT(0, "</script>\n</html>\n");
}

static void make_kernel_text_in_json(unsigned groups)
{
    UNIT(0, "{\"traceEvents\":[],\"systemTraceEvents\":\"");
    add_kernel_lines(groups, "\\n");
    UNIT(0, "\"}");
}

static void make_graph(unsigned groups)
{
    UNIT(0, "# tracer: function_graph\n");
    for (unsigned i = 0; i < groups; i++) {
        UNIT(1, " 1.%04u10 |  0)  cat-7  |               |  outer%ux() {\n", i, i);
        UNIT(1, " 1.%04u11 |  0)  cat-7  |   1.%03u us    |    inner%ux();\n", i, i % 1000, i);
        UNIT(0, " 1.%04u15 |  0)  cat-7  |   5.%03u us    |  }\n", i, i % 1000);
    }
}

static void make_chrome(unsigned groups)
{
    UNIT(0, "{\"traceEvents\":[");
    for (unsigned i = 0; i < groups; i++) {
        const char *at = format("\n{\"pid\":1,\"tid\":17,\"ts\":1%03u", i);
        UNIT(1, "%s%s1,\"ph\":\"B\",\"name\":\"work%ux\"}", i ? "," : "", at, i);
        UNIT(1, ",%s2,\"ph\":\"X\",\"name\":\"part%ux\",\"dur\":1.25}", at, i);
        UNIT(0, ",%s3,\"ph\":\"C\",\"name\":\"level\",\"args\":{\"of\":%u}}", at, 1000 + i);
        UNIT(0, ",%s%u,\"ph\":\"E\"}", at, 4 + i % 5);
    }
    UNIT(0, "]}\n");
}

static void add_track_events(unsigned i)
{
    add_begin(1000 + 10 * i, 1, format("work%ux", i));
    add_end(1004 + 10 * i + i % 5, 1);
}

#define MARKER(ts, text)                                     \
    MESSAGE(FtraceEvent, ftrace_event, AT(ts), SET(pid, 18), \
            .print = MESSAGE(FtracePrint, ftrace_print, .buf = (char *)(text)))

static void make_perfetto(unsigned groups)
{
    ADD(TRACK(1, THREAD(10, 17, "main")));
    end_unit(0);
    for (unsigned i = 0; i < groups; i++) {
        add_track_events(i);
        end_unit(1);
        ADD(.ftrace_events = MESSAGE(FtraceEventBundle, ftrace_event_bundle, SET(cpu, 0),
                                     LIST(event, Spf__FtraceEvent *,
                                          MARKER(1000 + 10 * i, format("B|10|mark%ux\n", i)),
                                          MARKER(1003 + 10 * i + i % 5, "E|10\n"))));
        end_unit(1);
    }
}

static void make_packed_perfetto(unsigned groups)
{
    ADD(TRACK(1, THREAD(10, 17, "main")));
    end_unit(0);
    for (unsigned i = 0; i < groups; i++) {
        size_t first = built.length;
        add_track_events(i);
        compress_from(first, i % 2);
        end_unit(1);
    }
}

static void make_vulkan_log(unsigned groups)
{
    UNIT(0, "frame_time_layer_init,timestamp:1700000000000000000,trace_attr:\n");
    spans_by.items[0] = 1;
    for (unsigned i = 0; i < groups; i++)
        UNIT(1, "frame_present,timestamp:17000000001%04u0000,frame_time:%u,started:1\n", i,
             5000 + i);
}

static void make_vulkan_trace(unsigned groups)
{
    const char *ids = "\"pid\" : 1, \"tid\" : 1";
    UNIT(1, "[\n{ \"name\" : \"frame_time_layer_init\", \"ph\" : \"i\", %s, \"ts\" : 1 }", ids);
    for (unsigned i = 0; i < 2 * groups; i++)
        UNIT(1,
             ",\n{ \"name\" : \"frame_present\", \"ph\" : \"X\", %s, \"ts\" : %u, \"dur\" : 1.%u }",
             ids, 2 + 2 * i, i);
    UNIT(0, ",\n");
}

static void make_vulkan_csv(unsigned groups)
{
    made.has_no_times = true;
    UNIT(0, "Frame Time (ns),Benchmark State\n");
    for (unsigned i = 0; i < 4 * groups; i++)
        UNIT(1, "%u,1\n", 16000000 + i);
}

static void make_recorder_log(unsigned groups)
{
    UNIT(0, "@spanfold1 timeline events=%u dropped=0;\n", groups);
    UNIT(0, "@spanfold1 counter 0 \"CPU TOTAL cycles\"\n");
    for (unsigned i = 0; i < groups; i++)
        UNIT(1, "@spanfold1 span 1000000 0 %u %u \"Frame%ux\"\n", 1000 * i, 500 + i, i);
}

const sample *made_sample(unsigned which, unsigned groups)
{
    static const struct {
        const char *name;
        void (*make)(unsigned groups);
    } formats[MADE_FORMATS] = {
        {"ftrace", make_ftrace},
        {"systrace", make_systrace},
        {"kernel text in JSON", make_kernel_text_in_json},
        {"function_graph", make_graph},
        {"chrome", make_chrome},
        {"perfetto", make_perfetto},
        {"packed perfetto", make_packed_perfetto},
        {"vulkan log", make_vulkan_log},
        {"vulkan csv", make_vulkan_csv},
        {"recorder", make_recorder_log},
        {"vulkan trace", make_vulkan_trace},
    };
    start(formats[which].name);
    formats[which].make(groups);
    made.bytes = spf_buffer_text(&built);
    made.spans_by = spans_by.items;
    return &made;
}

const sample *fixture_sample(const char *path)
{
    start(path);
    made.bytes = read_file(path);
    for (spf_text rest = made.bytes; rest.length;) {
        spf_text line = spf_take_until(&rest, '\n');
        built.length = made.bytes.length - rest.length;
        end_unit(spf_contains(line, SPF_TEXT(": B|")));
    }
    built.length = 0;
    made.spans_by = SPF_LAST(spans_by) ? spans_by.items : NULL;
    return &made;
}

size_t whole_units(const sample *from, size_t length)
{
    size_t count = 0;
    while (count < from->ends.count && from->ends.items[count] <= length)
        count++;
    return count;
}

SPF_PRINTF(2) static void add_fact(facts *found, const char *pattern, ...)
{
    char *line;
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&line, pattern, arguments);
    va_end(arguments);
    if (length < 0 || !SPF_PUSH(found->lines, line))
        abort();
}

static void add_value(facts *found, const char *row, spf_text key, const spf_value *value)
{
    if (value->type != SPF_VALUE_EMPTY)
        add_fact(found, "%s %.*s=%.*s %lld %g", row, SPF_TEXT_ARGS(key), SPF_TEXT_ARGS(value->text),
                 (long long)value->integer, value->real);
}

static void add_table(facts *found, spf_trace *trace, const char *table, const char *columns,
                      bool with_times)
{
    spf_walk *walk;
    spf_error error;
    if (spf_trace_walk(trace, table, columns, &walk, &error) != SPF_OK)
        cr_assert_fail("%s", error.message);
    for (const spf_value *values; (values = spf_walk_row(walk));) {
        char row[200];
        snprintf(row, sizeof row, "%s %lld %.*s", table,
                 with_times ? (long long)values[0].integer : 0, SPF_TEXT_ARGS(values[1].text));
        add_fact(found, "%s", row);
        add_value(found, row, spf_text_of(strrchr(columns, ',') + 1), &values[2]);
        spf_value value;
        for (spf_text key; spf_walk_arg(walk, &key, &value);)
            add_value(found, row, key, &value);
    }
    spf_walk_free(walk);
}

typedef struct delivery {
    spf_text rest;
    size_t piece;
} delivery;

static spf_status deliver(void *context, char *out, size_t capacity, size_t *length,
                          spf_error *error)
{
    (void)error;
    delivery *self = context;
    *length = SPF_MIN(SPF_MIN(capacity, self->piece), self->rest.length);
    memcpy(out, self->rest.data, *length);
    self->rest = spf_text_after(self->rest, *length);
    return SPF_OK;
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

facts facts_of(const sample *from, spf_text bytes, size_t piece)
{
    const spf_load_options options = {
        .needs = SPF_NEED_ALL, .threads = 1, .registry = from->registry};
    spf_trace *trace;
    spf_error error;
    spf_status status =
        spf_trace_load_stream("in", deliver, &(delivery){bytes, piece}, &options, &trace, &error);
    if (status != SPF_OK && status != SPF_ERR_FORMAT)
        cr_assert_fail("%s: %s", from->name, error.message);
    if (status != SPF_OK)
        return (facts){.is_refused = true, .tells_of_damage = true};
    facts found = {.span_count = trace->spans.count, .format = trace->sources.items[0]->format};
    add_table(&found, trace, "spans", "ts_ns,name,dur_ns", !from->has_no_times);
    add_table(&found, trace, "counters", "ts_ns,name,value", !from->has_no_times);
    add_table(&found, trace, "sched", "ts_ns,cpu,dur_ns", true);
    add_table(&found, trace, "events", "ts_ns,name,tid", true);
    for (size_t i = 0; i < spf_trace_diagnostic_count(trace); i++) {
        spf_diagnostic each = spf_trace_diagnostic(trace, i);
        found.tells_of_damage |= each.severity == SPF_DAMAGE;
        found.doubts_last_line |= spf_ends_with(spf_text_of(each.name), SPF_TEXT("line_unended"));
    }
    spf_trace_free(trace);
    if (found.lines.count)
        qsort(found.lines.items, found.lines.count, sizeof(char *), compare_lines);
    return found;
}

void free_facts(facts *found)
{
    for (size_t i = 0; i < found->lines.count; i++)
        free(found->lines.items[i]);
    free(found->lines.items);
}

/* Moves past the line, if it is there. */
static bool take_fact(const facts *from, size_t *next, const char *line)
{
    while (from && *next < from->lines.count && strcmp(from->lines.items[*next], line) < 0)
        ++*next;
    bool has_it = from && *next < from->lines.count && strcmp(from->lines.items[*next], line) == 0;
    *next += has_it;
    return has_it;
}

const char *fact_not_in(const facts *part, const facts *first, const facts *second)
{
    size_t next[2] = {0};
    for (size_t i = 0; i < part->lines.count; i++) {
        const char *line = part->lines.items[i];
        if (!take_fact(first, &next[0], line) && !take_fact(second, &next[1], line))
            return line;
    }
    return NULL;
}
