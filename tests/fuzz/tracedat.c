/*
 * Our parts of reading a trace.dat: the survey of a file, and the merging, rendering and loading of
 * records. The library between them is not ours, so a stand-in gives the input's formats and
 * records.
 */
#include "base/number.h"
#include "fuzz/checks.h"
#include "fuzz/harness.h"
#include "fuzz/memory_file.h"
#include "model/ingest.h"
#include "readers/tracedat/merge.h"
#include "readers/tracedat/render.h"
#include "readers/tracedat/survey.h"

/* Then a line for the event's name, one for each field, an empty one, and the records. */
#define RECORDS_MARK "records of "

enum {
    CPUS = 4,
    MAX_FIELDS = 8,
    NAME_ROOM = 32,
};

typedef struct stand_in {
    struct tep_event event;
    struct tep_format_field fields[MAX_FIELDS];
    char names[1 + 2 * MAX_FIELDS][NAME_ROOM];
    size_t name_count;
    bool is_big_endian;
    int long_size;
    spf_text records;
} stand_in;

static stand_in *behind(struct tep_handle *tep)
{
    return (stand_in *)tep;
}

static struct tep_event *find_event(struct tep_handle *tep, int id)
{
    return id % 8 ? &behind(tep)->event : NULL;
}

static const char *find_function(struct tep_handle *tep, unsigned long long address)
{
    return address % 2 ? behind(tep)->names[address % SPF_COUNT(behind(tep)->names)] : NULL;
}

static const char *find_task(struct tep_handle *tep, int pid)
{
    return find_function(tep, (unsigned)pid);
}

static bool is_big_endian(struct tep_handle *tep)
{
    return behind(tep)->is_big_endian;
}

static int long_size(struct tep_handle *tep)
{
    return behind(tep)->long_size;
}

static void print_event(struct tep_handle *tep, struct trace_seq *out, struct tep_record *record,
                        const char *format, ...)
{
    (void)tep, (void)format;
    out->buffer = record->data;
    out->len = (unsigned)record->size;
}

static void clear_text(struct trace_seq *text)
{
    text->len = 0;
}

static char *keep_name(stand_in *self, spf_text name)
{
    return memcpy(self->names[self->name_count++], name.data, SPF_MIN(name.length, NAME_ROOM - 1));
}

static int take_number(spf_text *line)
{
    int64_t number = 0;
    spf_parse_int(spf_take_word(line), &number);
    return (int)number;
}

/* A field is "TYPE NAME OFFSET SIZE ITEM-SIZE FLAGS". */
static void take_format(stand_in *self, spf_text *text)
{
    struct tep_format *format = &self->event.format;
    struct tep_format_field **link = &format->fields;
    self->event.name = keep_name(self, spf_take_until(text, '\n'));
    for (spf_text line;
         format->nr_fields < MAX_FIELDS && (line = spf_take_until(text, '\n')).length;
         link = &(*link)->next) {
        struct tep_format_field *field = *link = &self->fields[format->nr_fields++];
        field->event = &self->event;
        field->type = keep_name(self, spf_take_word(&line));
        field->name = keep_name(self, spf_take_word(&line));
        field->offset = take_number(&line);
        field->size = take_number(&line);
        field->elementsize = (unsigned)take_number(&line);
        field->flags = (unsigned)take_number(&line);
    }
}

/* A record is "TIME CPU LOST BYTES". Each CPU that asks gets the next; an empty line ends it. */
static struct tep_record *read_record(struct tracecmd_input *buffer, int cpu)
{
    (void)cpu;
    spf_text line = spf_take_until(&((stand_in *)buffer)->records, '\n');
    if (!line.length)
        return NULL;
    struct tep_record *record = calloc(1, sizeof *record);
    record->ts = (unsigned long long)take_number(&line) << 16;
    record->cpu = take_number(&line);
    record->missed_events = take_number(&line);
    record->size = (int)line.length;
    record->data = memcpy(malloc(SPF_MAX(line.length, 1)), line.data, line.length);
    return record;
}

static void free_record(struct tep_record *record)
{
    free(record->data);
    free(record);
}

static void render_records(spf_renderer *renderer, stand_in *file)
{
    spf_cpu_merge merge = {.library = renderer->library};
    REQUIRE(spf_cpu_merge_add(&merge, (struct tracecmd_input *)file, CPUS));
    for (struct tep_record *record; (record = spf_cpu_merge_first(&merge));
         spf_cpu_merge_advance(&merge))
        spf_render_record(renderer, record);
    SPF_FREE(merge.streams);
    SPF_FREE(merge.heap);
}

static void render(fuzz_input input)
{
    static const spf_libtracecmd library = {
        .tracecmd_read_data = read_record,
        .tracecmd_free_record = free_record,
        .tep_find_event = find_event,
        .tep_find_function = find_function,
        .tep_data_comm_from_pid = find_task,
        .tep_is_file_bigendian = is_big_endian,
        .tep_get_header_page_size = long_size,
        .tep_print_event = print_event,
        .trace_seq_init = clear_text,
        .trace_seq_reset = clear_text,
    };
    stand_in file = {.is_big_endian = fuzz_choose(&input, 2)};
    file.long_size = fuzz_choose(&input, 2) ? 4 : 8;
    take_format(&file, &input.bytes);
    spf_renderer renderer = {.library = &library,
                             .tep = (struct tep_handle *)&file,
                             .counts_ticks = fuzz_choose(&input, 2)};
    spf_renderer_start(&renderer);
    file.records = input.bytes;
    render_records(&renderer, &file);
    REQUIRE(!renderer.out.failed);
    input.bytes = spf_buffer_text(&renderer.out);
    if (input.bytes.length && fuzz_choose(&input, 2))
        fuzz_capture(input);
    for (size_t i = 0; i < renderer.plans.count; i++)
        free(renderer.plans.items[i]);
    free(renderer.plans.items);
    spf_map_free(&renderer.words_by_number);
    spf_buffer_free(&renderer.words);
    spf_buffer_free(&renderer.out);
}

static void survey(fuzz_input input)
{
    spf_text bytes = input.bytes;
    bool mends = fuzz_choose(&input, 2);
    memory_file file = memory_file_of(bytes);
    spf_survey found;
    spf_error error;
    if (check_status(spf_survey_tracedat(file.descriptor, "input", mends, &found, &error), &error))
        REQUIRE(found.cpu_count <= SPF_MAX_LINUX_CPUS && found.foreign_option + 2 <= bytes.length);
    memory_file_close(&file, NULL);
}

bool fuzz_tracedat(fuzz_input input)
{
    if (spf_starts_with(input.bytes, SPF_TEXT(SPF_TRACEDAT_MAGIC)))
        survey(input);
    else if (spf_take_prefix(&input.bytes, SPF_TEXT(RECORDS_MARK)))
        render(input);
    else
        return false;
    return true;
}
