/* HTML reports from systrace.py and trace2html: a viewer, with captures in script elements. */
#include <inttypes.h>

#include "readers/ftrace/reader.h"
#include "readers/lines.h"
#include "readers/systrace/block.h"
#include "readers/systrace/process_dump.h"

#define MAX_TAG ((size_t)512)
#define MAX_PROCESS_DUMP ((size_t)64 << 20)

static const spf_diagnostic_kind page_cut_short = {
    "page_cut_short", SPF_DAMAGE,
    "The page ends inside a block of data. What came before the cut was read."};

static const spf_diagnostic_kind dump_skipped = {
    "device_dump_skipped", SPF_NOTE,
    "A listing of the device's state holds no events. It was skipped."};

typedef enum block_kind {
    NO_BLOCK,
    TEXT_BLOCK,
    BASE64_BLOCK,
    QUOTED_BLOCK,
} block_kind;

/* The viewer's code mentions these tags too, but never at the start of a line. */
static block_kind take_opening(spf_text *line)
{
    spf_text rest = spf_trim_start(*line);
    block_kind kind = NO_BLOCK;
    if (spf_take_prefix(&rest, SPF_TEXT("<script")) && memchr(rest.data, '>', rest.length)) {
        spf_text attributes = spf_take_until(&rest, '>');
        if (spf_contains(attributes, SPF_TEXT("trace-data")))
            kind = TEXT_BLOCK;
        else if (spf_contains(attributes, SPF_TEXT("viewer-data")))
            kind = BASE64_BLOCK;
    }
    if (!kind && spf_take_prefix(&rest, SPF_TEXT("var linuxPerfData = \""))) {
        spf_take_prefix(&rest, SPF_TEXT("\\"));
        kind = QUOTED_BLOCK;
    }
    *line = rest;
    return kind;
}

static void skip_line(spf_page_block *position)
{
    for (spf_text text; (text = spf_input_peek(position->page, 1)).length;) {
        const char *newline = memchr(text.data, '\n', text.length);
        spf_page_block_advance(position, newline ? spf_text_between(text.data, newline + 1) : text);
        if (newline)
            return;
    }
}

/* Leaves the page just inside the next block. */
static block_kind find_block(spf_page_block *position)
{
    for (spf_text text; (text = spf_input_peek(position->page, MAX_TAG)).length;) {
        spf_text start = {text.data, SPF_MIN(text.length, MAX_TAG)};
        spf_text line = spf_take_until(&start, '\n');
        /* One element may follow another on its line. */
        spf_take_prefix(&line, SPF_TEXT("</script>"));
        block_kind kind = take_opening(&line);
        if (kind) {
            spf_page_block_advance(position, spf_text_between(text.data, line.data));
            return kind;
        }
        skip_line(position);
    }
    return NO_BLOCK;
}

static spf_status read_process_dump(const spf_reading *block, spf_error *error)
{
    spf_text dump = spf_input_peek(block->input, MAX_PROCESS_DUMP + 1);
    if (dump.length > MAX_PROCESS_DUMP)
        return SPF_FAIL(error, SPF_ERR_LIMIT, "%s: the process dump is longer than %zu MB",
                        spf_input_name(block->input), MAX_PROCESS_DUMP >> 20);
    spf_sink *sink = spf_sink_create(block->ingest, block->source);
    if (!sink)
        return spf_fail_memory(error);
    spf_read_process_dump(sink, dump);
    spf_sink_commit(sink, 0);
    spf_sink_destroy(sink);
    return SPF_OK;
}

static spf_status read_contents(const spf_reading *block, spf_page_block *position, block_kind kind,
                                spf_error *error)
{
    if (kind == QUOTED_BLOCK)
        return spf_read_quoted_ftrace(block, error);
    spf_text head = spf_trim_start(spf_peek_head(block->input));
    if (!head.length)
        return spf_input_status(block->input, error);
    if (spf_starts_with(head, SPF_TEXT("PROCESS DUMP")))
        return read_process_dump(block, error);

    spf_text top = {head.data, SPF_MIN(head.length, (size_t)32)};
    if (spf_contains(top, SPF_TEXT("CGROUP DUMP")) ||
        spf_starts_with(top, SPF_TEXT("ATRACE_PROCESS_DUMP"))) {
        spf_place place = {.file = block->source->name, .line = block->lines_before + 1};
        spf_trace_report(block->ingest->trace, &dump_skipped, SPF_NO_DETAIL, 1, place);
        return SPF_OK;
    }
    if (position->is_kernel_text && spf_ftrace_reader.probe(head))
        return spf_ftrace_reader.read(block, error);
    return block->read_embedded(block, block->input, 0, error);
}

static spf_status read_block(const spf_reading *page, spf_page_block *position, block_kind kind,
                             spf_error *error)
{
    spf_text head = spf_trim_start(spf_input_peek(page->input, MAX_TAG));
    bool is_json = spf_starts_with(head, SPF_TEXT("{")) || spf_starts_with(head, SPF_TEXT("["));
    *position = (spf_page_block){.page = page->input,
                                 .lines = position->lines,
                                 .is_kernel_text = kind != BASE64_BLOCK && !is_json,
                                 .last = {'\n', '\n'}};
    spf_reading block = *page;
    block.lines_before = position->lines;

    spf_buffer name = {0};
    spf_buffer_printf(&name, "%s (block at line %" PRIu64 ")", spf_input_name(page->input),
                      position->lines + 1);
    spf_byte_source contents =
        kind == BASE64_BLOCK ? spf_page_block_base64(position) : spf_page_block_text(position);
    spf_status status = name.failed ? spf_fail_memory(error)
                                    : spf_input_create(name.data, contents, &block.input, error);
    spf_buffer_free(&name);
    SPF_TRY(status);
    status = read_contents(&block, position, kind, error);
    if (status == SPF_OK)
        status = spf_input_status(block.input, error);
    spf_input_close(block.input);
    return status;
}

static spf_status read_page(const spf_reading *page, spf_error *error)
{
    spf_page_block position = {.page = page->input, .lines = page->lines_before};
    bool has_block = false;
    for (block_kind kind; (kind = find_block(&position)); has_block = true) {
        SPF_TRY(read_block(page, &position, kind, error));
        spf_page_block_skip_rest(&position);
        if (position.is_cut_short)
            spf_trace_report(page->ingest->trace, &page_cut_short, SPF_NO_DETAIL, 1,
                             (spf_place){.file = page->source->name, .line = position.lines + 1});
    }
    if (!has_block)
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: the page holds no trace data, or is cut before it",
                        spf_input_name(page->input));
    return SPF_OK;
}

static spf_status read_returns_as_newlines(void *context, char *out, size_t capacity,
                                           size_t *length, spf_error *error)
{
    *length = spf_input_read(context, out, capacity);
    for (size_t i = 0; i < *length; i++)
        if (out[i] == '\r')
            out[i] = '\n';
    return *length ? SPF_OK : spf_input_status(context, error);
}

static spf_status read_page_of_any_line_ending(const spf_reading *page, spf_error *error)
{
    spf_text head = spf_peek_head(page->input);
    if (spf_line_ending(head) == '\n')
        return read_page(page, error);
    spf_reading mended = *page;
    spf_byte_source bytes = {page->input, read_returns_as_newlines, NULL};
    SPF_TRY(spf_input_create(spf_input_name(page->input), bytes, &mended.input, error));
    spf_status status = read_page(&mended, error);
    spf_input_close(mended.input);
    return status;
}

static int probe(spf_text head)
{
    head.length = SPF_MIN(head.length, (size_t)8192);
    char ending = spf_line_ending(head);
    while (head.length) {
        spf_text line = spf_trim_start(spf_take_until(&head, ending));
        if (spf_starts_like(line, "<!doctype html") || spf_starts_like(line, "<html") ||
            take_opening(&line))
            return SPF_BID_CONTAINER;
    }
    return SPF_BID_NONE;
}

const spf_reader spf_systrace_reader = {
    .name = "systrace",
    .description = "HTML reports from systrace.py, new and old, and from trace2html",
    .probe = probe,
    .read = read_page_of_any_line_ending,
};
