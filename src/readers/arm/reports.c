#include "readers/arm/reports.h"

#include <math.h>

#include "readers/arm/layout.h"

enum {
    MAX_LINES_BETWEEN = 100
};

static const spf_diagnostic_kind unended = {
    "profile_line_unended", SPF_WARNING,
    "The log ends in a number with no line end after it. It was taken as whole, but if the log was "
    "cut there, it has lost digits."};

static const spf_diagnostic_kind bad_extreme = {
    "profile_extreme_impossible", SPF_WARNING,
    "The profiler of March 2021 miscalculates the minimum and maximum of idle NPU and active CPU "
    "cycles. One that cannot be true was left out."};

static const spf_diagnostic_kind only_means = {
    "profile_of_means", SPF_NOTE,
    "A report in the short form gives the mean of a number of samples that it does not state. It "
    "counts as one sample. PrintProfilingResult(true) prints the full form."};

static const spf_diagnostic_kind too_many = {
    "profile_too_many_counters", SPF_WARNING,
    "A report has more than 256 counters. The rest were skipped."};

/* A mean is printed rounded to a whole number, or to six digits. */
static double error_of(double mean)
{
    return 1 + mean * 1e-5;
}

static bool fits_samples(const spf_arm_reports *self, size_t index, uint64_t samples)
{
    double mean = self->printed[index].mean;
    return samples && fabs((double)self->report.figures[index].total / (double)samples - mean) <=
                          error_of(mean);
}

/* For when their line is lost: the one number of samples that some total and mean allow, or 0. */
static uint64_t infer_samples(const spf_arm_reports *self)
{
    for (size_t i = 0; i < self->report.count; i++) {
        double quotient = (double)self->report.figures[i].total / self->printed[i].mean;
        uint64_t samples = quotient >= 0 && quotient < 1e15 ? (uint64_t)llround(quotient) : 0;
        if (fits_samples(self, i, samples) && !fits_samples(self, i, samples - 1) &&
            !fits_samples(self, i, samples + 1))
            return samples;
    }
    return 0;
}

static void keep_figures_that_fit(spf_arm_reports *self)
{
    spf_profile_report *report = &self->report;
    report->samples = self->stated_samples ? self->stated_samples : infer_samples(self);
    uint32_t kept = 0;
    for (size_t i = 0; i < report->count; i++) {
        if (fits_samples(self, i, report->samples))
            report->figures[kept++] = report->figures[i];
        else
            spf_arm_report_garbled(self->log, self->printed[i].line);
    }
    report->count = kept;
}

void spf_arm_finish_report(spf_arm_reports *self)
{
    spf_arm_log *log = self->log;
    spf_profile_report *report = &self->report;
    report->samples = 1;
    if (self->is_long)
        keep_figures_that_fit(self);
    report->is_mean = !self->is_long && !report->is_first_form;
    if (report->count) {
        log->reports++;
        if (report->is_mean)
            spf_sink_report(log->sink, &only_means, SPF_NO_DETAIL, 1,
                            SPF_AT_LINE(self->first_line));
        if (spf_sink_wants(log->sink, SPF_NEED_ATTACHMENTS))
            spf_attach_profile_report(log->sink, report);
        if (!log->has_timeline)
            spf_arm_lay_out(log, report, self->first_line);
    }
    report->count = 0;
    self->is_open = false;
}

static void start_report(spf_arm_reports *self, const spf_arm_line *line, spf_text region)
{
    spf_arm_finish_report(self);
    self->is_open = true;
    self->is_tagged = line->is_tagged;
    self->first_line = self->log->line;
    self->stated_samples = 0;
    self->report.region = spf_sink_name(self->log->sink, region);
    self->report.is_first_form = false;
}

static bool belongs(const spf_arm_reports *self, const spf_arm_line *line)
{
    bool is_sure = line->evidence == SPF_ARM_SURE_NAME;
    if (!self->is_open)
        return is_sure;
    bool is_long = line->kind == SPF_ARM_STATISTICS;
    /* A long line that is cut after its total looks like a short one. */
    if (self->report.count ? is_long != self->is_long : self->stated_samples > 1 && !is_long)
        return is_sure && (is_long || self->lines_between > 1);
    if (is_sure)
        return true;
    if (line->evidence == SPF_ARM_LIKELY_NAME)
        return self->lines_between <= 2;
    /* The second half of an interrupted line has no tag, and follows other output. */
    return line->is_tagged == self->is_tagged &&
           (self->lines_between == 0 || (is_long && line->is_tagged));
}

static spf_profile_figure figure_of(const spf_arm_reports *self, const spf_arm_line *line)
{
    bool is_long = line->kind == SPF_ARM_STATISTICS;
    double error = error_of(line->mean);
    return (spf_profile_figure){
        .counter = spf_sink_name(self->log->sink, line->name),
        .unit = spf_sink_name(self->log->sink, line->unit),
        .role = line->role,
        .total = line->total,
        .min = is_long ? line->min : line->total,
        .max = is_long ? line->max : line->total,
        .has_min = !is_long || (double)line->min <= line->mean + error,
        .has_max =
            !is_long || ((double)line->max >= line->mean - error && line->max <= line->total),
    };
}

typedef enum ending {
    WHOLE,
    CUT,
    IN_DOUBT,
} ending;

/* What the other figures say of a number with no line end after it. */
static ending judge_ending(const spf_arm_reports *self, const spf_arm_line *line)
{
    if (line->kind == SPF_ARM_STATISTICS) {
        if ((double)line->max < line->mean - error_of(line->mean))
            return CUT;
        double others = (double)(self->stated_samples - 1) * (double)line->min;
        bool is_greatest = (double)line->max * 10 > (double)line->total - others;
        return self->stated_samples && is_greatest ? WHOLE : IN_DOUBT;
    }
    /* A long line that is cut after its total looks like a short one. */
    if (self->stated_samples > 1)
        return CUT;
    const spf_profile_figure *active = spf_figure_in_role(&self->report, SPF_FIGURE_NPU_ACTIVE);
    const spf_profile_figure *idle = spf_figure_in_role(&self->report, SPF_FIGURE_NPU_IDLE);
    if (line->role != SPF_FIGURE_NPU_TOTAL || !active || !idle)
        return IN_DOUBT;
    return (double)line->total * 2 > (double)active->total + (double)idle->total ? WHOLE : CUT;
}

/* A counter comes once in a report, and in one form. Otherwise a heading is missing. */
static bool continues_report(const spf_arm_reports *self, const spf_profile_figure *figure,
                             bool is_long)
{
    for (size_t i = 0; i < self->report.count; i++)
        if (self->report.figures[i].counter == figure->counter &&
            self->report.figures[i].unit == figure->unit)
            return false;
    return self->is_open && (!self->report.count || is_long == self->is_long);
}

/* False if the line turns out to be other output. */
static bool add_figure(spf_arm_reports *self, const spf_arm_line *line)
{
    spf_profile_report *report = &self->report;
    spf_profile_figure figure = figure_of(self, line);
    bool is_long = line->kind == SPF_ARM_STATISTICS;
    if (!figure.has_min || !figure.has_max) {
        if (!line->is_first_form || line->role == SPF_FIGURE_NPU_ACTIVE) {
            spf_arm_report_garbled(self->log, self->log->line);
            return true;
        }
        spf_arm_report(self->log, &bad_extreme, 1);
    }
    if (!continues_report(self, &figure, is_long)) {
        if (line->evidence != SPF_ARM_SURE_NAME)
            return false;
        start_report(self, line, SPF_TEXT(""));
    }
    if (report->count == SPF_MAX_FIGURES) {
        spf_arm_report(self->log, &too_many, 1);
        return true;
    }
    self->is_long = is_long;
    report->is_first_form |= line->is_first_form;
    self->printed[report->count].mean = line->mean;
    self->printed[report->count].line = self->log->line;
    report->figures[report->count++] = figure;
    return true;
}

static bool add_unended_figure(spf_arm_reports *self, const spf_arm_line *line)
{
    ending found = judge_ending(self, line);
    if (found == CUT) {
        spf_arm_report_garbled(self->log, self->log->line);
        return true;
    }
    bool is_taken = add_figure(self, line);
    if (is_taken && found == IN_DOUBT)
        spf_arm_report(self->log, &unended, 1);
    return is_taken;
}

/* False if the line is other output. */
static bool take_line(spf_arm_reports *self, const spf_arm_line *line, bool may_lack_digits)
{
    switch (line->kind) {
    case SPF_ARM_BROKEN_HEADING:
        spf_arm_report_garbled(self->log, self->log->line);
        start_report(self, line, SPF_TEXT(""));
        return true;
    case SPF_ARM_HEADING:
        start_report(self, line, line->name);
        return true;
    case SPF_ARM_SAMPLES:
        /* Audio has samples too, so only a legend shows that they begin a report. */
        if (!self->is_open || self->report.count || self->stated_samples)
            return false;
        self->stated_samples = line->total;
        return true;
    case SPF_ARM_LEGEND:
        if (!self->is_open || self->report.count)
            start_report(self, line, SPF_TEXT(""));
        if (self->samples_just_before)
            self->stated_samples = self->samples_just_before;
        return true;
    case SPF_ARM_VALUE:
    case SPF_ARM_STATISTICS:
        if (!belongs(self, line))
            return false;
        return may_lack_digits ? add_unended_figure(self, line) : add_figure(self, line);
    default:
        return false;
    }
}

void spf_arm_read_report_line(spf_arm_reports *self, spf_text text, const spf_arm_line *line,
                              bool may_be_cut)
{
    bool followed_garbled = self->follows_garbled;
    self->follows_garbled = false;
    bool is_taken = take_line(self, line, may_be_cut && spf_is_digit(text.data[text.length - 1]));
    self->samples_just_before = line->kind == SPF_ARM_SAMPLES ? line->total : 0;
    if (is_taken) {
        self->lines_between = 0;
        return;
    }
    if (!self->is_open)
        return;
    if (line->kind != SPF_ARM_SAMPLES && self->lines_between <= 1 && !followed_garbled &&
        spf_arm_has_part_of_figure(text)) {
        spf_arm_report_garbled(self->log, self->log->line);
        self->follows_garbled = true;
    }
    if (++self->lines_between > MAX_LINES_BETWEEN)
        spf_arm_finish_report(self);
}
