#include "writers/ftrace/binder.h"

#define ONE_WAY_FLAG 1

enum field {
    ID,
    NODE,
    PROCESS,
    THREAD,
    FLAGS,
    CODE,
    DATA_SIZE,
    OFFSETS_SIZE,
    FIELD_COUNT
};

static const spf_text field_keys[FIELD_COUNT] = {SPF_LITERAL("transaction id"),
                                                 SPF_LITERAL("destination node"),
                                                 SPF_LITERAL("destination process"),
                                                 SPF_LITERAL("destination thread"),
                                                 SPF_LITERAL("flags"),
                                                 SPF_LITERAL("code"),
                                                 SPF_LITERAL("data size"),
                                                 SPF_LITERAL("offsets size")};

/* What the sender of a call or of a reply said, which its span has as args. */
typedef struct message {
    int64_t fields[FIELD_COUNT];
    bool has_sizes;
} message;

/* False if the span has args that the kernel's events cannot hold. */
static bool read_message(const spf_trace *trace, const spf_span *span, message *sent)
{
    *sent = (message){.fields[ID] = -1};
    spf_args args = span->args;
    for (spf_arg arg; spf_args_next(&args, trace->strings, &arg);) {
        size_t field = spf_index_of_text(spf_trace_text(trace, arg.key), field_keys, FIELD_COUNT);
        int64_t most = field == FLAGS || field == CODE ? UINT32_MAX : INT32_MAX;
        if (field == FIELD_COUNT || arg.type != SPF_ARG_INT || arg.integer < 0 ||
            arg.integer > most)
            return false;
        sent->fields[field] = arg.integer;
        sent->has_sizes |= field == DATA_SIZE;
    }
    return sent->fields[ID] >= 0;
}

static const spf_span *span_at(const spf_trace *trace, uint64_t row)
{
    return SPF_ROW(const spf_span, &trace->spans, row);
}

static bool is_binder_span(const spf_trace *trace, const spf_span *span, const char *name,
                           bool is_instant)
{
    const spf_track *track = &trace->tracks.items[span->track];
    return spf_text_equals(spf_trace_text(trace, span->category), SPF_TEXT("binder")) &&
           spf_text_equals(spf_trace_text(trace, span->name), spf_text_of(name)) &&
           track->kind == SPF_TRACK_THREAD && track->first_lane == span->track &&
           span->dur != SPF_OPEN && ((span->flags & SPF_SPAN_INSTANT) != 0) == is_instant;
}

typedef struct finder {
    spf_ftrace_style *style;
    spf_map arrivals; /* by id: when its last message arrived, plus one */
    bool failed;
} finder;

/* Readers match by id, so two messages of one id, as from two machines, may not overlap. */
static bool claim_id(finder *f, const message *sent, int64_t departure, int64_t arrival)
{
    uint64_t id = (uint64_t)sent->fields[ID];
    if (spf_map_get(&f->arrivals, id, 0) > (uint64_t)(departure - f->style->shift))
        return false;
    f->failed |= !spf_map_set(&f->arrivals, id, 0, (uint64_t)(arrival - f->style->shift) + 1);
    return true;
}

static bool is_whole_call(finder *f, const spf_span *caller, const spf_span *server)
{
    const spf_trace *trace = f->style->trace;
    message call;
    message reply;
    if (!read_message(trace, caller, &call))
        return false;
    if (call.fields[FLAGS] & ONE_WAY_FLAG)
        return is_binder_span(trace, caller, "binder transaction async", true) &&
               is_binder_span(trace, server, "binder async rcv", true) && !server->args &&
               claim_id(f, &call, caller->ts, server->ts);
    return is_binder_span(trace, caller, "binder transaction", false) &&
           is_binder_span(trace, server, "binder reply", false) &&
           spf_span_end(server) < spf_span_end(caller) && read_message(trace, server, &reply) &&
           claim_id(f, &call, caller->ts, server->ts) &&
           claim_id(f, &reply, spf_span_end(server), spf_span_end(caller));
}

bool spf_ftrace_find_binder_calls(spf_ftrace_style *style)
{
    const spf_trace *trace = style->trace;
    spf_map *peers = &style->binder_peers;
    peers->store = trace->store;
    finder f = {.style = style, .arrivals.store = trace->store};
    spf_cursor cursor = {.rows = &trace->flows};
    for (const spf_flow *flow; !f.failed && (flow = SPF_NEXT(const spf_flow, &cursor));)
        if (flow->from < flow->to && !spf_map_get(peers, flow->from, 0) &&
            !spf_map_get(peers, flow->to, 0) &&
            is_whole_call(&f, span_at(trace, flow->from), span_at(trace, flow->to)))
            f.failed |= !spf_map_set(peers, flow->from, 0, flow->to + 1) ||
                        !spf_map_set(peers, flow->to, 0, flow->from + 1);
    spf_map_free(&f.arrivals);
    return !f.failed;
}

static void add_send(spf_ftrace_pen *pen, uint32_t thread, int64_t ts, const message *sent,
                     bool is_reply)
{
    char *at = spf_ftrace_begin_line(pen, ts, thread, 0, 0);
    if (!at)
        return;
    const int64_t *fields = sent->fields;
    at = spf_ftrace_put_field(at, SPF_TEXT("binder_transaction: transaction="), fields[ID]);
    at = spf_ftrace_put_field(at, SPF_TEXT(" dest_node="), fields[NODE]);
    at = spf_ftrace_put_field(at, SPF_TEXT(" dest_proc="), fields[PROCESS]);
    at = spf_ftrace_put_field(at, SPF_TEXT(" dest_thread="), fields[THREAD]);
    at = spf_ftrace_put_field(at, SPF_TEXT(" reply="), is_reply);
    at = spf_put_hex(spf_put_text(at, SPF_TEXT(" flags=")), (uint64_t)fields[FLAGS]);
    at = spf_put_hex(spf_put_text(at, SPF_TEXT(" code=")), (uint64_t)fields[CODE]);
    spf_ftrace_end_line(pen, at);
    at = sent->has_sizes ? spf_ftrace_begin_line(pen, ts, thread, 0, 0) : NULL;
    if (!at)
        return;
    at = spf_ftrace_put_field(at, SPF_TEXT("binder_transaction_alloc_buf: transaction="),
                              fields[ID]);
    at = spf_ftrace_put_field(at, SPF_TEXT(" data_size="), fields[DATA_SIZE]);
    at = spf_ftrace_put_field(at, SPF_TEXT(" offsets_size="), fields[OFFSETS_SIZE]);
    spf_ftrace_end_line(pen, at);
}

static void add_receipt(spf_ftrace_pen *pen, uint32_t thread, int64_t ts, const message *sent)
{
    char *at = spf_ftrace_begin_line(pen, ts, thread, 0, 0);
    spf_text start = SPF_TEXT("binder_transaction_received: transaction=");
    if (at)
        spf_ftrace_end_line(pen, spf_ftrace_put_field(at, start, sent->fields[ID]));
}

bool spf_ftrace_add_binder_edge(spf_ftrace_pen *pen, uint32_t thread, const spf_edge *edge)
{
    const spf_trace *trace = pen->style->trace;
    uint64_t peer = spf_map_get(&pen->style->binder_peers, edge->row, 0);
    if (!peer--)
        return false;
    /* The caller's span is the earlier row. It sends as it begins, and the server's as it ends. */
    bool is_reply = edge->kind == SPF_EDGE_END;
    bool is_sender = (edge->row < peer) != is_reply;
    message sent;
    read_message(trace, is_sender ? edge->span : span_at(trace, peer), &sent);
    if (is_sender)
        add_send(pen, thread, edge->ts, &sent, is_reply);
    else
        add_receipt(pen, thread, edge->ts, &sent);
    return true;
}
