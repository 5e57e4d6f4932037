/*
 * The smallest cores call a runtime library to divide, to multiply or shift 64 bits, to copy a
 * struct and to run a switch. So none of those is used here.
 */
#include "spf_recorder.h"

/* A region's words are its number of samples, and then these for each counter. */
enum {
    AT_START,
    TOTAL,
    MIN,
    MAX,
    FIGURE_WORDS
};

/* An event's words are these, and then a sample for each counter. */
enum {
    START,
    PLACE, /* the region's index, and above it the depth */
    EVENT_HEAD_WORDS
};

#define PLACE_BITS 16
#define MAX_REGIONS 0xFFFFU

static void reset(spf_recorder *self)
{
    self->regions_end = self->regions;
    self->innermost = NULL;
    self->next_event = self->timeline;
    self->dropped = 0;
    self->unbalanced = 0;
    self->refused = 0;
}

/* False if one of them makes no sense. */
static int link_counters(const spf_recorder_setup *setup)
{
    if (!setup->counters || !setup->counter_count ||
        setup->counter_count > SPF_RECORDER_MAX_COUNTERS)
        return 0;
    for (size_t i = 0; i < setup->counter_count; i++) {
        spf_recorder_counter *counter = &setup->counters[i];
        counter->next = i + 1 < setup->counter_count ? counter + 1 : NULL;
        if (!counter->name || !counter->unit || !*counter->unit ||
            (!counter->read && (counter->whole >= i || counter->part >= i)))
            return 0;
    }
    return 1;
}

spf_recorder_status spf_recorder_init(spf_recorder *recorder, const spf_recorder_setup *setup)
{
    size_t region_words = SPF_RECORDER_WORDS(setup->counter_count, 1, 0);
    recorder->setup = NULL;
    recorder->counters = NULL;
    recorder->regions = recorder->regions_end = recorder->innermost = NULL;
    if (!link_counters(setup) || !setup->regions || !setup->memory || !setup->put ||
        setup->region_count - 1 >= MAX_REGIONS ||
        setup->word_count < setup->region_count * region_words)
        return SPF_RECORDER_BAD_SETUP;
    recorder->setup = setup;
    recorder->counters = setup->counters;
    recorder->regions = setup->regions;
    recorder->event_words = SPF_RECORDER_WORDS(setup->counter_count, 0, 1);
    recorder->last_place = setup->memory + (setup->word_count - recorder->event_words);
    recorder->timeline = setup->memory;
    for (size_t i = 0; i < setup->region_count; i++) {
        setup->regions[i].index = (uint16_t)i;
        setup->regions[i].words = recorder->timeline;
        recorder->timeline += region_words;
    }
    reset(recorder);
    return SPF_RECORDER_OK;
}

/* The value and the hardware agree in the bits of the mask, so no earlier reading is kept. */
static inline uint64_t advance(spf_recorder_counter *counter)
{
    uint64_t raw = counter->read();
    return counter->value += (raw - counter->value) & counter->mask;
}

void spf_recorder_poll(spf_recorder *recorder)
{
    for (spf_recorder_counter *counter = recorder->counters; counter; counter = counter->next)
        if (counter->read)
            advance(counter);
}

static void count(uint32_t *tally)
{
    *tally += *tally != UINT32_MAX;
}

static spf_recorder_status refuse(spf_recorder *self, spf_recorder_status status)
{
    if (!self->setup)
        return SPF_RECORDER_BAD_SETUP;
    count(status == SPF_RECORDER_TABLE_FULL ? &self->refused : &self->unbalanced);
    return status;
}

static spf_recorder_region *find_by_spelling(const spf_recorder *self, const char *name)
{
    for (spf_recorder_region *region = self->regions; region != self->regions_end; region++)
        for (size_t i = 0; region->name[i] == name[i]; i++)
            if (!name[i])
                return region;
    return NULL;
}

/* NULL if the table is full. */
static spf_recorder_region *find_or_add(spf_recorder *self, const char *name)
{
    /* A name is nearly always the same literal as before. */
    spf_recorder_region *region = self->regions;
    for (; region != self->regions_end; region++)
        if (region->name == name)
            return region;
    spf_recorder_region *found = find_by_spelling(self, name);
    if (found || !self->setup || region == self->regions + self->setup->region_count)
        return found;
    self->regions_end++;
    region->name = name;
    region->depth = 0;
    region->words[0] = 0;
    uint64_t *figure = region->words + 1;
    for (const spf_recorder_counter *at = self->counters; at; at = at->next) {
        figure[TOTAL] = figure[MAX] = 0;
        figure[MIN] = UINT64_MAX;
        figure += FIGURE_WORDS;
    }
    return region;
}

spf_recorder_status spf_recorder_start(spf_recorder *recorder, const char *name)
{
    spf_recorder_region *region = find_or_add(recorder, name);
    if (!region)
        return refuse(recorder, SPF_RECORDER_TABLE_FULL);
    if (region->depth)
        return refuse(recorder, SPF_RECORDER_ALREADY_STARTED);
    uint32_t depth = recorder->innermost ? recorder->innermost->depth : 0;
    region->depth = (uint16_t)(depth + 1);
    region->outer = recorder->innermost;
    recorder->innermost = region;

    /* Taking its place now keeps events in order of start, and an outer one before its inner. */
    uint64_t *event = recorder->next_event;
    if (event <= recorder->last_place) {
        event[PLACE] = depth << PLACE_BITS | region->index;
        recorder->next_event += recorder->event_words;
    } else {
        event = NULL;
        count(&recorder->dropped);
    }
    region->event = event;

    uint64_t *figure = region->words + 1;
    spf_recorder_counter *counter = recorder->counters;
    do {
        if (counter->read)
            figure[AT_START] = advance(counter);
        figure += FIGURE_WORDS;
    } while ((counter = counter->next));
    if (event)
        event[START] = recorder->counters->value;
    return SPF_RECORDER_OK;
}

static uint64_t difference(const spf_recorder *self, const spf_recorder_counter *counter)
{
    uint64_t whole = self->counters[counter->whole].sample;
    uint64_t part = self->counters[counter->part].sample;
    return whole > part ? whole - part : 0;
}

static void add_samples(const spf_recorder *self, const spf_recorder_region *region)
{
    uint64_t *figure = region->words;
    *figure++ += 1;
    uint64_t *event = region->event;
    spf_recorder_counter *counter = self->counters;
    do {
        uint64_t sample =
            counter->read ? counter->value - figure[AT_START] : difference(self, counter);
        counter->sample = sample;
        if (event) {
            event[EVENT_HEAD_WORDS] = sample;
            event++;
        }
        figure[TOTAL] += sample;
        if (sample < figure[MIN])
            figure[MIN] = sample;
        if (sample > figure[MAX])
            figure[MAX] = sample;
        figure += FIGURE_WORDS;
    } while ((counter = counter->next));
}

spf_recorder_status spf_recorder_stop(spf_recorder *recorder, const char *name)
{
    spf_recorder_poll(recorder);
    spf_recorder_region *region = recorder->innermost;
    if (!region || region->name != name) {
        const spf_recorder_region *named = find_by_spelling(recorder, name);
        if (!named || named != region)
            return refuse(recorder, named && named->depth ? SPF_RECORDER_INNER_OPEN
                                                          : SPF_RECORDER_NOT_STARTED);
    }
    recorder->innermost = region->outer;
    region->depth = 0;
    add_samples(recorder, region);
    return SPF_RECORDER_OK;
}

/* Long division, a bit at a time, by at most 2^63. Leaves the quotient and returns the rest. */
static uint64_t divide(uint64_t *number, uint64_t divisor)
{
    uint64_t quotient = *number;
    uint64_t rest = 0;
    for (int bit = 0; bit < 64; bit++) {
        rest += rest + (quotient > INT64_MAX);
        quotient += quotient;
        if (rest >= divisor) {
            rest -= divisor;
            quotient++;
        }
    }
    *number = quotient;
    return rest;
}

static void put_text(const spf_recorder *self, const char *text)
{
    for (; *text; text++)
        self->setup->put(*text);
}

/* A line break or a terminal code in a name would break the log. */
static void put_name(const spf_recorder *self, const char *before, const char *name)
{
    put_text(self, before);
    for (; *name; name++)
        self->setup->put((char)((unsigned char)*name < ' ' ? '?' : *name));
}

static void put_number(const spf_recorder *self, const char *before, uint64_t number)
{
    char digits[21];
    char *first = digits + sizeof digits - 1;
    *first = '\0';
    do
        *--first = (char)('0' + divide(&number, 10));
    while (number);
    put_name(self, before, first);
}

static void put_label(const spf_recorder *self, const char *before,
                      const spf_recorder_counter *counter)
{
    put_name(self, before, counter->name);
    put_name(self, " ", counter->unit);
}

static void put_event(const spf_recorder *self, const uint64_t *event)
{
    uint32_t place = (uint32_t)event[PLACE];
    const spf_recorder_region *region = &self->regions[place & MAX_REGIONS];
    put_number(self, "@spanfold1 span ", self->setup->clock_hz);
    put_number(self, " ", place >> PLACE_BITS);
    put_number(self, " ", event[START]);
    if (!region->depth || region->event != event)
        for (size_t i = EVENT_HEAD_WORDS; i < self->event_words; i++)
            put_number(self, " ", event[i]);
    put_name(self, " \"", region->name);
    put_text(self, "\"\n");
}

static void put_timeline(const spf_recorder *self)
{
    size_t events = 0;
    for (const uint64_t *at = self->timeline; at != self->next_event; at += self->event_words)
        events++;
    put_number(self, "@spanfold1 timeline events=", events);
    put_number(self, " dropped=", self->dropped);
    put_text(self, ";\n");
    for (size_t i = 0; i < self->setup->counter_count; i++) {
        put_number(self, "@spanfold1 counter ", i);
        put_label(self, " \"", &self->counters[i]);
        put_text(self, "\"\n");
    }
    for (const uint64_t *at = self->timeline; at != self->next_event; at += self->event_words)
        put_event(self, at);
}

/* Always the kit's full form, as its short one does not say how many samples there were. */
static void put_region(const spf_recorder *self, const spf_recorder_region *region)
{
    uint64_t samples = region->words[0];
    const uint64_t *figure = region->words + 1;
    put_name(self, "INFO - Profile for ", region->name);
    put_number(self, ":\nINFO - Number of samples: ", samples);
    put_text(self, "\nINFO - Total / Avg./ Min / Max\n");
    for (const spf_recorder_counter *at = self->counters; at; at = at->next) {
        uint64_t mean = figure[TOTAL];
        uint64_t rest = divide(&mean, samples);
        put_label(self, "INFO - ", at);
        put_number(self, ": ", figure[TOTAL]);
        put_number(self, " / ", mean + (rest + rest >= samples));
        put_number(self, " / ", figure[MIN]);
        put_number(self, " / ", figure[MAX]);
        put_text(self, "\n");
        figure += FIGURE_WORDS;
    }
}

spf_recorder_status spf_recorder_report(spf_recorder *recorder)
{
    if (!recorder->setup)
        return SPF_RECORDER_BAD_SETUP;
    const spf_recorder_region *open = recorder->innermost;
    for (const spf_recorder_region *region = open; region; region = region->outer)
        count(&recorder->unbalanced);
    if (recorder->next_event != recorder->timeline)
        put_timeline(recorder);
    if (recorder->unbalanced || recorder->refused) {
        put_number(recorder, "@spanfold1 faults unbalanced=", recorder->unbalanced);
        put_number(recorder, " full=", recorder->refused);
        put_text(recorder, ";\n");
    }
    for (const spf_recorder_region *at = recorder->regions; at != recorder->regions_end; at++)
        if (at->words[0])
            put_region(recorder, at);
    reset(recorder);
    return open ? SPF_RECORDER_LEFT_OPEN : SPF_RECORDER_OK;
}
