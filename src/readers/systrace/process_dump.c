#include "readers/systrace/process_dump.h"

#include "base/number.h"

typedef enum listing {
    NO_LISTING,
    PROCESSES,   /* USER PID PPID VSZ RSS WCHAN PC S NAME [COMM] */
    THREADS,     /* USER PID TID CMD */
    OLD_THREADS, /* `ps -t`: laid out as processes, with a thread's process as its parent */
} listing;

typedef struct dump_reader {
    spf_sink *sink;
    listing listing;
    spf_map pids; /* of the processes listed so far */
} dump_reader;

static void mention(spf_sink *sink, spf_key_spec spec, spf_text name)
{
    spec.name = spf_sink_name(sink, name);
    spec.rank = SPF_RANK_LISTING;
    spf_emit_mention(sink, SPF_TIMELESS, spf_sink_key(sink, spec));
}

static void mention_thread(spf_sink *sink, int64_t pid, int64_t tid, spf_text name)
{
    mention(
        sink,
        (spf_key_spec){.type = SPF_KEY_THREAD, .flags = SPF_KEY_KERNEL_TID, .pid = pid, .id = tid},
        name);
}

static void read_header(dump_reader *self, spf_text line)
{
    if (!spf_contains(line, SPF_TEXT(" PPID ")))
        self->listing = spf_contains(line, SPF_TEXT(" TID ")) ? THREADS : NO_LISTING;
    else
        self->listing =
            self->pids.count && !spf_contains(line, SPF_TEXT(" S ")) ? OLD_THREADS : PROCESSES;
}

/* WCHAN may be blank, so the name is found by the one-letter state before it. */
static spf_text after_state(spf_text columns)
{
    for (spf_text word; (word = spf_take_word(&columns)).length;)
        if (word.length == 1 && strchr("RSDTtXZPIxKW", word.data[0]))
            break;
    return spf_trim(columns);
}

static void read_row(dump_reader *self, spf_text line)
{
    int64_t first;
    int64_t second;
    spf_take_word(&line);
    if (!spf_parse_int(spf_take_word(&line), &first) ||
        !spf_parse_int(spf_take_word(&line), &second) || first <= 0)
        return;
    if (self->listing == THREADS) {
        mention_thread(self->sink, first, second, spf_trim(line));
        return;
    }
    spf_text names = after_state(line);
    if (self->listing == OLD_THREADS) {
        if (!spf_map_get(&self->pids, (uint64_t)first, 0) && second > 0)
            mention_thread(self->sink, second, first, names);
        return;
    }
    mention(self->sink, (spf_key_spec){.type = SPF_KEY_PROCESS, .pid = first},
            spf_take_word(&names));
    if (!spf_map_set(&self->pids, (uint64_t)first, 0, true))
        spf_sink_fail_memory(self->sink);
}

void spf_read_process_dump(spf_sink *sink, spf_text dump)
{
    dump_reader self = {.sink = sink};
    while (dump.length) {
        spf_text line = spf_trim(spf_take_until(&dump, '\n'));
        if (spf_starts_with(line, SPF_TEXT("USER ")))
            read_header(&self, line);
        else if (self.listing != NO_LISTING)
            read_row(&self, line);
    }
    spf_map_free(&self.pids);
}
