/* Works out the findings once, and then appends them to a copy or adds them to the model. */
#include "spanfold/annotate.h"

#include <stdio.h>

#include "analyzers/findings/findings.h"
#include "api/analyze.h"
#include "api/load.h"
#include "api/target.h"
#include "base/sized.h"
#include "readers/marks.h"
#include "readers/perfetto/copier.h"
#include "spanfold/frames.h"
#include "writers/perfetto/appendix.h"

static const spf_diagnostic_kind nothing_found = {
    "nothing_to_annotate", SPF_WARNING,
    "No rule matched, no frame was late and there are no marks, so no track was added. Give "
    "--rules or --marks."};

typedef struct annotating {
    const spf_annotate_options *options;
    spf_load_options load;
    spf_target *target;
    spf_annotated *result;
    spf_rules *rules;
    spf_user_marks marks;
    spf_copier copier;
} annotating;

static bool can_copy(const annotating *self)
{
    const spf_load_options *load = &self->load;
    bool is_moved = load->offsets_ns && self->options->path_count && load->offsets_ns[0];
    return self->target->writer == &spf_perfetto_writer && !is_moved && spf_load_keeps_all(load);
}

static spf_status read_marks(annotating *self, spf_error *error)
{
    const spf_annotate_options *options = self->options;
    if (!options->marks)
        return SPF_OK;
    for (size_t i = 0; i < options->path_count; i++)
        if (strcmp(options->marks, "-") == 0 && strcmp(options->paths[i], "-") == 0)
            return SPF_FAIL(error, SPF_ERR_USAGE,
                            "the marks and a capture cannot both come from standard input");
    return spf_user_marks_read(&self->marks, options->marks, error);
}

static spf_status load(annotating *self, spf_error *error)
{
    unsigned needs = spf_rules_needs(self->rules) | SPF_NEED_JANK | SPF_NEED_THREAD_NAMES;
    for (size_t i = 0; i < self->options->analyzer_count; i++)
        needs |= self->options->analyzers[i]->needs;
    spf_load_options options = self->load;
    options.needs =
        (needs | SPF_FRAMES_NEEDS | spf_target_needs(self->target)) & ~(unsigned)SPF_NEED_FINDINGS;
    self->copier = (spf_copier){.output = self->target->output, .needs = needs};
    return spf_trace_load_copying(self->options->paths, self->options->path_count, &options,
                                  can_copy(self) ? &self->copier : NULL, &self->result->trace,
                                  error);
}

static spf_status draw_phases(const annotating *self, spf_findings *findings, spf_error *error)
{
    spf_phases *phases;
    spf_phases_options options = {.keeps_intervals = true};
    spf_status status = spf_phases_analyze(findings->trace, self->rules, &options, &phases, error);
    bool no_pack_fits = status == SPF_ERR_FORMAT && !self->options->rules;
    if (status != SPF_OK)
        return no_pack_fits ? SPF_OK : status;
    if (!self->options->rules)
        snprintf(self->result->pack, sizeof self->result->pack, "%s",
                 spf_phases_rules_name(phases));
    spf_draw_phases(findings, phases, self->result);
    spf_phases_free(phases);
    return SPF_OK;
}

static spf_status draw(const annotating *self, spf_findings *findings, spf_error *error)
{
    spf_trace *trace = findings->trace;
    double fps = self->options->target_fps > 0 ? self->options->target_fps : SPF_DEFAULT_TARGET_FPS;
    /* A copy cannot be moved later, as a conversion can, to make room for negative times. */
    int64_t earliest = self->copier.has_started ? trace->sources.items[0]->offset : INT64_MIN;
    /* These come first, so that they see none of the other findings' tracks. */
    for (size_t i = 0; i < self->options->analyzer_count; i++)
        SPF_TRY(spf_draw_analyzer(findings, self->options->analyzers[i], earliest, error));
    self->result->from_analyzers = findings->spans.count;
    SPF_TRY(draw_phases(self, findings, error));
    SPF_TRY(spf_draw_late_frames(findings, fps, self->result, error));
    self->result->marks = spf_user_marks_draw(&self->marks, findings, earliest);
    if (!findings->spans.count)
        spf_trace_report(trace, &nothing_found, SPF_NO_DETAIL, 1, SPF_NOWHERE);
    spf_draw_damage(findings, earliest);
    return spf_store_status(trace->store, error);
}

static spf_status append(const annotating *self, spf_findings *findings, spf_error *error)
{
    const spf_copier *copier = &self->copier;
    spf_trace *trace = findings->trace;
    for (size_t i = 1; i < trace->processes.count; i++)
        if (spf_copier_dropped(copier, trace->processes.items[i].uuid))
            trace->processes.items[i].uuid = 0;
    spf_findings_replace_trace(findings);
    SPF_TRY(spf_store_status(trace->store, error));
    spf_pf_appendix appendix = {spf_copier_unused_sequence(copier), spf_copier_unused_uuids(copier),
                                copier->trace_clock};
    return spf_pf_append(trace, &appendix, self->target->output, error);
}

static spf_status convert(const annotating *self, spf_findings *findings, spf_error *error)
{
    spf_findings_join_trace(findings);
    SPF_TRY(spf_store_status(findings->trace->store, error));
    return spf_write_trace(self->target, findings->trace, error);
}

static spf_status run(annotating *self, spf_error *error)
{
    self->rules = self->options->opened_rules;
    if (!self->rules)
        SPF_TRY(spf_rules_open(self->options->rules, &self->rules, error));
    SPF_TRY(read_marks(self, error));
    SPF_TRY(load(self, error));
    spf_findings findings = spf_findings_start(self->result->trace);
    spf_status status = draw(self, &findings, error);
    if (status == SPF_OK)
        status = (self->copier.has_started ? append : convert)(self, &findings, error);
    spf_findings_free(&findings);
    return status;
}

spf_status spf_annotate(const spf_annotate_options *options, spf_target *target,
                        spf_annotated *result, spf_error *error)
{
    *result = (spf_annotated){0};
    spf_annotate_options own;
    SPF_TRY(SPF_ADOPT_GROWN(&own, options, opened_rules, error));
    options = &own;
    annotating self = {.options = options, .target = target, .result = result};
    SPF_TRY(SPF_ADOPT_LOAD(&self.load, options->load, error));
    spf_status status = run(&self, error);
    spf_copier_free(&self.copier);
    spf_user_marks_free(&self.marks);
    if (!options->opened_rules)
        spf_rules_free(self.rules);
    return status;
}
