/* How readers, analyzers and writers are described, whether built in or in a plugin. */
#ifndef SPANFOLD_PLUGIN_H
#define SPANFOLD_PLUGIN_H

#include "spanfold/emit.h"

SPF_BEGIN_PUBLIC

/* A callback may run for several jobs at once, so it keeps nothing in static storage. */

/* One stream being read, already decompressed and out of its archive. */
typedef struct spf_reading spf_reading;

enum spf_bid {
    SPF_BID_NONE = 0,
    SPF_BID_GUESS = 10,     /* nothing rules it out */
    SPF_BID_PLAUSIBLE = 40, /* some of it reads as this format */
    SPF_BID_CONTAINER = 70, /* it starts as this format, which may quote another */
    SPF_BID_SIGNATURE = 100,
};

/* It has either `read` or `read_line`. */
typedef struct spf_reader {
    size_t size;
    const char *name;        /* lower-case letters, digits, '-' and '_' */
    const char *description; /* one line */
    /* Sees up to the first 64 KB. The highest bid gets the stream; of equal ones, the first. */
    int (*probe)(spf_text head);
    /* Reads the whole stream. Damage is best counted as a diagnostic, and read past. */
    spf_status (*read)(const spf_reading *reading, spf_error *error);
    /*
     * For lines that stand alone, as spf_reading_line gives them. It is called on many threads at
     * once, in no order. False counts the line as damage.
     */
    bool (*read_line)(spf_emitter *emitter, spf_text line);
} spf_reader;

/* The reading owns it. */
spf_emitter *spf_reading_emitter(const spf_reading *reading);

/*
 * The next line that is not blank, less its ending and trailing white space, with a NUL after it.
 * It lasts until the next call. False at the end.
 */
bool spf_reading_line(const spf_reading *reading, spf_text *line);

/* Takes `count` bytes, or fewer only at the end. Messages then point at the first of them. */
size_t spf_reading_bytes(const spf_reading *reading, void *out, size_t count);

/* Fills the error with the file, the place and the cause, and returns SPF_ERR_FORMAT. */
spf_status spf_reading_fail(const spf_reading *reading, const char *cause, spf_error *error);

/* What an analyzer finds. It keeps rows or spans, as its caller asked, and drops the others. */
typedef struct spf_result spf_result;

typedef struct spf_analyzer {
    size_t size;
    const char *name;
    const char *description;
    unsigned needs;            /* of spf_need */
    const spf_column *columns; /* up to 40, and then one with no name. NULL if it has no table. */
    spf_status (*analyze)(spf_trace *trace, spf_result *result, spf_error *error);
} spf_analyzer;

/* A value for each column. These three copy their text, and a lack of memory fails the analysis. */
void spf_result_row(spf_result *result, const spf_value *values);

/* Adds an arg to the next span. */
void spf_result_arg(spf_result *result, spf_text key, spf_value value);

/* For `annotate`. The track is global unless a process has that pid. No duration is an instant. */
void spf_result_span(spf_result *result, int64_t pid, spf_text track, spf_text name, int64_t ts,
                     int64_t dur);

/* Where a writer's bytes go, to be compressed and put in place. */
typedef struct spf_output spf_output;

/* It has either `write_trace` or `write_table`. */
typedef struct spf_writer {
    size_t size;
    const char *name;
    const char *description;
    const char *extensions; /* with their dots, parted by spaces; may be NULL */
    unsigned needs;         /* of spf_need: what write_trace uses */
    spf_status (*write_trace)(spf_trace *trace, spf_output *output, spf_error *error);
    spf_status (*write_table)(const spf_table *table, spf_output *output, spf_error *error);
    bool is_binary; /* it is never written to a terminal */
} spf_writer;

/* Buffered. After a failure the output fails whatever its writer returns. */
spf_status spf_output_write(spf_output *output, spf_text bytes, spf_error *error);

#define SPF_HOST_FUNCTIONS(X) \
    X(set_error)              \
    X(emit_process)           \
    X(emit_thread)            \
    X(emit_track)             \
    X(emit_name)              \
    X(emit_arg)               \
    X(emit_span)              \
    X(emit_instant)           \
    X(emit_begin)             \
    X(emit_end)               \
    X(emit_async_begin)       \
    X(emit_async_end)         \
    X(emit_counter)           \
    X(emit_flow)              \
    X(emit_diagnostic)        \
    X(reading_emitter)        \
    X(reading_line)           \
    X(reading_bytes)          \
    X(reading_fail)           \
    X(trace_walk)             \
    X(table_walk)             \
    X(table_column)           \
    X(walk_row)               \
    X(walk_arg)               \
    X(walk_free)              \
    X(result_row)             \
    X(result_arg)             \
    X(result_span)            \
    X(output_write)

/* A plugin links nothing: for spf_NAME it calls host->NAME. The list grows only at its end. */
typedef struct spf_host {
    size_t size;
#define SPF_HOST_MEMBER(name) __typeof__(spf_##name) *name; // NOLINT(bugprone-macro-parentheses)
    SPF_HOST_FUNCTIONS(SPF_HOST_MEMBER)
#undef SPF_HOST_MEMBER
} spf_host;

/* It changes only if plugins must be built again. */
#define SPF_PLUGIN_ABI 1

/* Each list ends with NULL, or is NULL. All that it points to must last while it is loaded. */
typedef struct spf_plugin {
    size_t size;
    uint32_t abi;
    size_t host_size;
    const spf_reader *const *readers;
    const spf_analyzer *const *analyzers;
    const spf_writer *const *writers;
} spf_plugin;

/* Starts the initialiser of an spf_plugin. */
#define SPF_PLUGIN_VERSION \
    .size = sizeof(spf_plugin), .abi = SPF_PLUGIN_ABI, .host_size = sizeof(spf_host)

/* It describes the plugin, and keeps `host` but calls none of it: the version is not yet known. */
typedef const spf_plugin *spf_plugin_entry(const spf_host *host);

/* The one symbol that a plugin exports. */
spf_plugin_entry spanfold_plugin;

SPF_END_PUBLIC

#endif
