/* An analyzer: the stretches of a millisecond or more that no span covers, on any thread. */
#include <spanfold/plugin.h>

#define SHORTEST_NS 1000000

static const spf_host *host;

static spf_status analyze(spf_trace *trace, spf_result *result, spf_error *error)
{
    spf_walk *spans;
    spf_status status = host->trace_walk(trace, "spans", "ts_ns,dur_ns,name", &spans, error);
    if (status != SPF_OK)
        return status;

    spf_value latest = {.type = SPF_VALUE_EMPTY}; /* the name of the span that has ended last */
    int64_t end = INT64_MIN;
    /* Spans come by start time. After one that never ends there is no gap. */
    for (const spf_value *span; end < INT64_MAX && (span = host->walk_row(spans));) {
        int64_t ts = span[0].integer;
        if (end != INT64_MIN && ts - end >= SHORTEST_NS) {
            spf_value row[] = {spf_integer_value(end), spf_integer_value(ts - end), latest,
                               span[2]};
            host->result_row(result, row);
            host->result_arg(result, spf_text_of("previous"), latest);
            host->result_span(result, SPF_NO_ID, spf_text_of("gaps"), spf_text_of("gap"), end,
                              ts - end);
        }
        int64_t span_end = span[1].type == SPF_VALUE_EMPTY ? INT64_MAX : ts + span[1].integer;
        if (span_end > end) {
            end = span_end;
            latest = span[2];
        }
    }
    host->walk_free(spans);
    return SPF_OK;
}

const spf_plugin *spanfold_plugin(const spf_host *given)
{
    static const spf_column columns[] = {{"ts_ns", SPF_COLUMN_TIME},
                                         {"dur_ns", SPF_COLUMN_DURATION},
                                         {"previous", SPF_COLUMN_TEXT},
                                         {"next", SPF_COLUMN_TEXT},
                                         {0}};
    static const spf_analyzer analyzer = {.size = sizeof analyzer,
                                          .name = "gaps",
                                          .description = "Stretches that no span covers",
                                          .needs = SPF_NEED_SPANS,
                                          .columns = columns,
                                          .analyze = analyze};
    static const spf_analyzer *const analyzers[] = {&analyzer, NULL};
    static const spf_plugin plugin = {SPF_PLUGIN_VERSION, .analyzers = analyzers};
    host = given;
    return &plugin;
}
