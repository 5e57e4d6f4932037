#include <inttypes.h>

#include "analyzers/findings/findings.h"
#include "analyzers/phases/phases.h"

enum {
    SLOWEST_COUNT = 3
};

/* A layer and phase, over all runs. */
typedef struct cell {
    spf_name name;
    uint64_t count;
    int64_t total;
    const spf_booking *slowest[SLOWEST_COUNT]; /* longest first */
} cell;

typedef struct track_facts {
    uint32_t first_layer; /* for a track of the capture: the first to be drawn, and where */
    uint32_t first_drawn_on;
    bool is_given_out; /* for one of the findings */
} track_facts;

typedef struct painter {
    spf_findings *findings;
    spf_trace *trace;
    const spf_phases *phases;
    const spf_ledger *ledger;
    spf_annotated *drawn;
    SPF_ARRAY(track_facts) facts;
    spf_map tracks;       /* for further layers, by the capture's track and the layer */
    spf_map cell_numbers; /* from 1, by layer and phase */
    SPF_ARRAY(cell) cells;
    spf_buffer title;
    bool failed;
} painter;

static spf_name word(const painter *self, const char *text)
{
    return spf_intern(&self->trace->names, spf_text_of(text));
}

static int64_t time_of(const spf_booking *booking)
{
    return booking->end - booking->start - booking->excluded;
}

static void draw_runs(painter *self)
{
    spf_findings *findings = self->findings;
    for (size_t i = 0; i < self->ledger->runs.count; i++) {
        const spf_ledger_run *run = &self->ledger->runs.items[i];
        int64_t number = spf_phases_run_number(self->phases, i);
        if (number == 0)
            continue;
        uint32_t track = spf_findings_track(findings, run->process, SPF_TEXT("runs"));
        spf_buffer_printf(&findings->text, "Run %" PRId64 "%s%s%s", number, run->name ? ": " : "",
                          spf_trace_string(self->trace, run->name)->data,
                          run->is_incomplete ? " (incomplete)" : "");
        int64_t end = SPF_MAX(SPF_MIN(run->end, self->trace->end), run->start);
        spf_findings_add(findings, track, spf_findings_take_text(findings), run->start,
                         end - run->start);
        self->drawn->runs++;
    }
}

/* Such as "RenderThread 812". */
static void describe_track(const spf_trace *trace, const spf_track *track, spf_buffer *out)
{
    const spf_thread *thread = &trace->threads.items[track->thread];
    if (track->thread && thread->name)
        spf_buffer_printf(out, "%s", spf_trace_string(trace, thread->name)->data);
    else if (!track->name)
        spf_buffer_printf(out, track->thread ? "Thread" : "Spans");
    if (track->thread && thread->tid != SPF_NO_ID)
        spf_buffer_printf(out, "%s%" PRId64, out->length ? " " : "", thread->tid);
    if (track->name)
        spf_buffer_printf(out, "%s%s", out->length ? ", " : "",
                          spf_trace_string(trace, track->name)->data);
}

/* The layer's number makes a viewer that sorts by name show the layers top down. */
static uint32_t add_layer_track(painter *self, const spf_booking *booking)
{
    const spf_ledger_shape *shape = &self->ledger->shape;
    const spf_track *source = &self->trace->tracks.items[booking->track];
    self->title.length = 0;
    describe_track(self->trace, source, &self->title);
    spf_buffer_printf(&self->title, " / %0*" PRIu32 " %s", shape->layer_count < 10 ? 1 : 2,
                      booking->layer + 1, shape->layers[booking->layer]);
    uint32_t track =
        spf_findings_track(self->findings, source->process, spf_buffer_text(&self->title));
    /* Tracks that are called alike get a lane each, or their spans would seem to nest. */
    if (track < self->facts.count && self->facts.items[track].is_given_out)
        track = spf_trace_add_track(self->trace, self->trace->tracks.items[track]);
    if (!track || !SPF_EXTEND(self->facts, self->trace->tracks.count)) {
        self->failed = true;
        return 0;
    }
    SPF_AT(self->facts, track)->is_given_out = true;
    track_facts *facts = &self->facts.items[booking->track];
    if (facts->first_drawn_on) {
        self->failed |= !spf_map_set(&self->tracks, booking->track, booking->layer, track);
    } else {
        facts->first_layer = booking->layer;
        facts->first_drawn_on = track;
    }
    return track;
}

static uint32_t layer_track(painter *self, const spf_booking *booking)
{
    const track_facts *facts =
        booking->track < self->facts.count ? &self->facts.items[booking->track] : NULL;
    uint32_t track = facts ? facts->first_drawn_on : 0;
    if (track && facts->first_layer != booking->layer)
        track = (uint32_t)spf_map_get(&self->tracks, booking->track, booking->layer);
    return track ? track : add_layer_track(self, booking);
}

/* NULL on failure. */
static cell *cell_of(painter *self, const spf_booking *booking)
{
    uint64_t number = spf_map_get(&self->cell_numbers, booking->layer, booking->phase);
    if (number)
        return &self->cells.items[number - 1];
    const spf_ledger_shape *shape = &self->ledger->shape;
    spf_buffer_printf(&self->findings->text, "%s/%s", shape->layers[booking->layer],
                      shape->phases[booking->phase]);
    cell added = {.name = spf_findings_take_text(self->findings)};
    self->failed |=
        !SPF_PUSH(self->cells, added) ||
        !spf_map_set(&self->cell_numbers, booking->layer, booking->phase, self->cells.count);
    return self->failed ? NULL : &SPF_LAST(self->cells);
}

static void rank(cell *home, const spf_booking *booking)
{
    size_t place = (size_t)SPF_MIN(home->count, SLOWEST_COUNT);
    for (; place > 0 && time_of(home->slowest[place - 1]) < time_of(booking); place--)
        if (place < SLOWEST_COUNT)
            home->slowest[place] = home->slowest[place - 1];
    if (place < SLOWEST_COUNT)
        home->slowest[place] = booking;
    home->count++;
    spf_ledger_add(&home->total, time_of(booking));
}

/* What repeats time that is drawn already, or has none, would only hide the rest. */
static bool is_worth_drawing(const painter *self, const spf_booking *booking)
{
    return time_of(booking) > 0 && !spf_phases_is_repeat(self->phases, booking->phase) &&
           spf_phases_has_cell(self->phases, booking->run, booking->layer, booking->phase);
}

static void draw_bookings(painter *self)
{
    spf_name excluded = word(self, "excluded_ns");
    spf_cursor cursor = {.rows = &self->ledger->bookings};
    for (const spf_booking *booking; (booking = SPF_NEXT(const spf_booking, &cursor));) {
        if (!is_worth_drawing(self, booking))
            continue;
        uint32_t track = layer_track(self, booking);
        cell *home = cell_of(self, booking);
        if (!home)
            return;
        rank(home, booking);
        if (booking->excluded)
            spf_args_add_int(&self->findings->args, excluded, booking->excluded);
        spf_findings_add(self->findings, track, home->name, booking->start,
                         booking->end - booking->start);
        self->drawn->phases++;
    }
}

/* 0 if the stretch is not one whole span. */
static spf_name name_of_span(const spf_trace *trace, const spf_booking *booking)
{
    spf_cursor cursor = {&trace->spans, spf_first_span_from(&trace->spans, booking->start)};
    for (const spf_span *span;
         (span = SPF_NEXT(const spf_span, &cursor)) && span->ts == booking->start;)
        if (span->track == booking->track && spf_span_end(span) == booking->end)
            return span->name;
    return 0;
}

static void draw_slow_one(painter *self, const cell *home, size_t place)
{
    spf_findings *findings = self->findings;
    const spf_booking *booking = home->slowest[place];
    spf_track source = self->trace->tracks.items[booking->track];
    spf_name span = name_of_span(self->trace, booking);
    if (span)
        spf_args_add_name(&findings->args, word(self, "span"), SPF_ARG_STRING, span);
    describe_track(self->trace, &source, &findings->text);
    spf_args_add_name(&findings->args, word(self, "on"), SPF_ARG_STRING,
                      spf_findings_take_text(findings));
    spf_args_add_int(&findings->args, word(self, "run"),
                     spf_phases_run_number(self->phases, booking->run));
    spf_args_add_int(&findings->args, word(self, "instances"), (int64_t)home->count);
    spf_args_add_int(&findings->args, word(self, "mean_ns"), home->total / (int64_t)home->count);

    uint32_t track = spf_findings_track(findings, source.process, SPF_TEXT("slowest"));
    spf_buffer_printf(&findings->text, "#%zu slowest %s", place + 1,
                      spf_trace_string(self->trace, home->name)->data);
    spf_findings_add(findings, track, spf_findings_take_text(findings), booking->start,
                     booking->end - booking->start);
    self->drawn->slowest++;
}

void spf_draw_phases(spf_findings *findings, const spf_phases *phases, spf_annotated *drawn)
{
    painter self = {.findings = findings,
                    .trace = findings->trace,
                    .phases = phases,
                    .ledger = spf_phases_ledger(phases),
                    .drawn = drawn,
                    .facts.store = findings->trace->store,
                    .tracks.store = findings->trace->store};
    draw_bookings(&self);
    draw_runs(&self);
    for (size_t i = 0; i < self.cells.count; i++)
        for (size_t place = 0; place < SPF_MIN(self.cells.items[i].count, SLOWEST_COUNT); place++)
            draw_slow_one(&self, &self.cells.items[i], place);
    if (self.failed || self.title.failed)
        spf_store_fail_memory(self.trace->store);
    spf_map_free(&self.tracks);
    SPF_FREE(self.facts);
    spf_map_free(&self.cell_numbers);
    SPF_FREE(self.cells);
    spf_buffer_free(&self.title);
}
