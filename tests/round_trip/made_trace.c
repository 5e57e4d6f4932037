#include "round_trip/made_trace.h"

#include "support/kept.h"

static const spf_load_options options = {.needs = SPF_NEED_ALL, .threads = 1};
static spf_ingest ingest;

static void release_trace(void *trace)
{
    spf_trace_free(trace);
}

spf_sink *start_trace(void)
{
    spf_error error;
    spf_source *source;
    cr_assert(spf_ingest_start(&ingest, &options, &error) == SPF_OK, "%s", error.message);
    cr_assert(spf_ingest_add_source(&ingest, "made", "test", 0, &source, &error) == SPF_OK);
    spf_sink *sink = spf_sink_create(&ingest, source);
    cr_assert(sink);
    return sink;
}

spf_trace *finish_trace(spf_sink *sink)
{
    spf_sink_seal(sink);
    spf_sink_commit(sink, 0);
    spf_sink_destroy(sink);
    spf_error error;
    spf_trace *trace;
    cr_assert(spf_ingest_finish(&ingest, &trace, &error) == SPF_OK, "%s", error.message);
    spf_ingest_free(&ingest);
    return keep_until_exit(trace, release_trace);
}

spf_name name_of(spf_sink *sink, const char *text)
{
    return spf_sink_name(sink, spf_text_of(text));
}

spf_key thread_of(spf_sink *sink, int64_t pid, int64_t tid)
{
    return spf_thread_key(sink, pid, tid, 0, SPF_RANK_DECLARED);
}

void emit_span(spf_sink *sink, spf_key subject, int64_t ts, int64_t dur, const char *name)
{
    spf_emit(sink, (spf_record){.kind = dur == SPF_OPEN ? SPF_RECORD_BEGIN : SPF_RECORD_COMPLETE,
                                .ts = ts,
                                .value = dur == SPF_OPEN ? 0 : dur,
                                .subject = subject,
                                .name = name_of(sink, name)});
}

const char *write_with(const spf_writer *writer, spf_trace *trace, unsigned threads)
{
    const char *path = scratch_path(format("written-%u.%s", threads, writer->name));
    spf_error error;
    spf_output *output;
    cr_assert(spf_output_open(path, SPF_COMPRESS_NONE, threads, &output, &error) == SPF_OK, "%s",
              error.message);
    cr_assert(writer->write_trace(trace, output, &error) == SPF_OK, "%s", error.message);
    cr_assert(spf_output_commit(output, &error) == SPF_OK, "%s", error.message);
    return path;
}
