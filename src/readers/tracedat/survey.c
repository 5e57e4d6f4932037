#include "readers/tracedat/survey.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "base/number.h"
#include "base/temporary.h"

/* From trace-cmd.dat.v7(5). */
enum {
    OPTION_DONE = 0,
    OPTION_CPUSTAT = 2,
    OPTION_BUFFER = 3,
    OPTION_TRACECLOCK = 4,
    OPTION_UNAME = 5,
    OPTION_CPUCOUNT = 8,
    OPTION_TSC2NSEC = 14,
    OPTION_FIRST_SECTION = 16,
    OPTION_LAST_SECTION = 21,
    OPTION_BUFFER_TEXT = 22,
    SECTION_IS_COMPRESSED = 1,
    LABEL_SIZE = 10,
    MAX_PASSES = 4,
    MAX_CHUNK = 1 << 28,
    LONGEST_TEXT = 4096, /* of a name, and of what is read of an option */
    /* A page starts with a time, and then a long that holds its length and these flags. */
    PAGE_TIME_SIZE = 8,
    PAGE_LENGTH_MASK = (1 << 27) - 1,
    PAGE_FOLLOWS_LOSS = 0x80, /* in the highest of that long's low four bytes */
};

/* The first fault stands, and every read after it gives nothing. */
typedef struct walk {
    spf_survey *survey;
    int descriptor;
    int read_error;
    int write_error;
    spf_buffer window;
    uint64_t window_start;
    uint64_t walked;  /* bytes that were looked at, each time that they were */
    uint64_t checked; /* bytes of CPUs' data */
    uint64_t long_size;
    uint64_t page_size;
    uint64_t version;
    uint64_t needed; /* the size that the file would have to be */
    const char *fault;
    spf_buffer chunk;
    bool mends;
    bool uses_zstd;
    bool is_big_endian;
    bool has_clock;
    bool converts_ticks;
} walk;

static const char holds_text[] =
    "it holds a latency tracer's text, which `trace-cmd report` prints";

static bool is_sound(const walk *self)
{
    return !self->needed && !self->fault && !self->read_error && !self->window.failed;
}

/* Offsets may lead to the same bytes again and again, which must not multiply the work. */
static void count_work(walk *self, uint64_t size)
{
    self->walked += size;
    if (is_sound(self) && self->walked > MAX_PASSES * self->survey->size)
        self->fault = "it is damaged: its sections overlap or form a loop";
}

static void skip(walk *self, uint64_t *at, uint64_t size)
{
    uint64_t end = size > UINT64_MAX - *at ? UINT64_MAX : *at + size;
    if (is_sound(self) && end > self->survey->size)
        self->needed = end;
    if (is_sound(self))
        *at = end;
}

/* The file is read and not mapped, as a mapping of a file that shrinks kills the process. */
static void fill_window(walk *self, uint64_t at, size_t size)
{
    size_t wanted = size + LONGEST_TEXT;
    self->window.length = 0;
    self->window_start = at;
    char *room = spf_buffer_reserve(&self->window, wanted);
    ssize_t count = room ? TEMP_FAILURE_RETRY(pread(self->descriptor, room, wanted, (off_t)at)) : 0;
    self->window.length = (size_t)SPF_MAX(count, 0);
    if (count < 0)
        self->read_error = errno;
    else if (self->window.length < size)
        self->needed = at + size;
}

/* As many of these bytes as the file has. They last until the next are read. */
static spf_text peek(walk *self, uint64_t at, size_t size)
{
    if (!is_sound(self) || at >= self->survey->size || !size)
        return SPF_TEXT("");
    size = (size_t)SPF_MIN(size, self->survey->size - at);
    if (at < self->window_start || at + size > self->window_start + self->window.length)
        fill_window(self, at, size);
    if (!is_sound(self) || !self->window.data)
        return SPF_TEXT("");
    return (spf_text){self->window.data + (at - self->window_start), size};
}

static spf_text take(walk *self, uint64_t *at, size_t size)
{
    uint64_t start = *at;
    skip(self, at, size);
    count_work(self, size);
    return peek(self, start, size);
}

static uint64_t take_number(walk *self, uint64_t *at, unsigned size)
{
    spf_text bytes = take(self, at, size);
    uint64_t value = 0;
    for (size_t i = 0; i < bytes.length; i++)
        value = value << 8 | (uint8_t)bytes.data[self->is_big_endian ? i : size - 1 - i];
    return value;
}

/* Returns its size. */
static uint64_t skip_block(walk *self, uint64_t *at, unsigned size_size)
{
    uint64_t size = take_number(self, at, size_size);
    skip(self, at, size);
    return size;
}

static spf_text take_string(walk *self, uint64_t *at)
{
    spf_text rest = peek(self, *at, LONGEST_TEXT);
    spf_text string = spf_take_until(&rest, '\0');
    if (string.length == LONGEST_TEXT)
        self->fault = "it is damaged: a name in its headers has no end";
    skip(self, at, string.length + 1);
    count_work(self, string.length);
    return string;
}

static void count_cpus(walk *self, uint64_t count)
{
    if (count > SPF_MAX_LINUX_CPUS)
        self->fault = "it is damaged, or has more than 8192 CPUs";
    else
        self->survey->cpu_count = SPF_MAX(self->survey->cpu_count, (unsigned)count);
}

/* The library takes a chunk that it cannot decompress for the end of the CPU's events. */
static bool check_chunks(walk *self, uint64_t at)
{
    for (uint64_t left = take_number(self, &at, 4); left && is_sound(self); left--) {
        uint64_t packed_size = take_number(self, &at, 4);
        size_t size = (size_t)take_number(self, &at, 4);
        bool fits = size < MAX_CHUNK && packed_size <= ZSTD_compressBound(MAX_CHUNK);
        spf_text packed = take(self, &at, fits ? (size_t)packed_size : 0);
        char *room = fits ? spf_buffer_reserve(&self->chunk, size) : NULL;
        if (!room || ZSTD_decompress(room, size, packed.data, packed.length) != size) {
            self->survey->has_bad_chunk = true;
            return false;
        }
    }
    return true;
}

static void mend(walk *self, uint64_t at, const void *bytes, size_t size)
{
    if (self->mends && pwrite(self->descriptor, bytes, size, (off_t)at) < 0)
        self->write_error = errno;
}

/* False if the last is bad. Only their headers are read. */
static bool check_pages(walk *self, uint64_t start, uint64_t end)
{
    size_t field = PAGE_TIME_SIZE + (self->is_big_endian && self->long_size == 8 ? 4 : 0);
    size_t flags = field + (self->is_big_endian ? 0 : 3);
    uint8_t header[16];
    bool follows_bad = false;
    bool follows_zeros = false;
    for (uint64_t at = start; self->page_size >= 1024 && at + sizeof header <= end &&
                              pread(self->descriptor, header, sizeof header, (off_t)at) > 0;
         at += self->page_size) {
        uint32_t length;
        memcpy(&length, header + field, sizeof length);
        length = (self->is_big_endian ? be32toh(length) : le32toh(length)) & PAGE_LENGTH_MASK;
        if (length > self->page_size - PAGE_TIME_SIZE - 4) {
            mend(self, at + field, &(uint32_t){0}, sizeof(uint32_t));
            follows_bad = self->survey->has_bad_page = true;
        } else if (length == 0) {
            follows_zeros |= memcmp(header, (uint8_t[PAGE_TIME_SIZE]){0}, PAGE_TIME_SIZE) == 0;
        } else if (follows_bad || follows_zeros) {
            mend(self, at + flags, &(uint8_t){header[flags] | PAGE_FOLLOWS_LOSS}, 1);
            self->survey->has_bad_page = true;
            follows_bad = follows_zeros = false;
        }
    }
    return !follows_bad;
}

static void check_cpu_data(walk *self, uint64_t *at, uint64_t cpu, bool is_compressed)
{
    uint64_t start = take_number(self, at, 8);
    uint64_t size = take_number(self, at, 8);
    uint64_t end = start;
    if (size)
        skip(self, &end, size);
    if (!size || !is_sound(self))
        return;
    /* CPUs that all claim the same pages must not multiply the work. */
    self->checked += size;
    if (self->checked > 2 * self->survey->size)
        return;
    bool is_whole = is_compressed ? !self->uses_zstd || check_chunks(self, start)
                                  : check_pages(self, start, end);
    self->survey->ends_early[cpu] |= !is_whole;
}

/* "Linux HOST RELEASE MACHINE" */
static void read_uname(spf_survey *survey, spf_text text)
{
    text = spf_take_until(&text, '\0');
    spf_take_word(&text);
    spf_take_word(&text);
    spf_text release = spf_take_word(&text);
    spf_text machine = spf_take_word(&text);
    snprintf(survey->release, sizeof survey->release, "%.*s", SPF_TEXT_ARGS(release));
    snprintf(survey->machine, sizeof survey->machine, "%.*s", SPF_TEXT_ARGS(machine));
}

static bool is_counter(spf_text clock)
{
    const spf_text names[] = {SPF_TEXT("counter"), SPF_TEXT("uptime"), SPF_TEXT("x86-tsc"),
                              SPF_TEXT("ppc-tb")};
    return spf_index_of_text(clock, names, SPF_COUNT(names)) < SPF_COUNT(names);
}

/* The kernel's list of its clocks, with the one in use in brackets. */
static void read_clock(spf_survey *survey, spf_text text)
{
    spf_take_until(&text, '[');
    survey->counts_ticks |= is_counter(spf_take_until(&text, ']'));
}

static void read_statistics(spf_survey *survey, spf_text text)
{
    const char *found = spf_text_find(text, SPF_TEXT("\noverrun: "));
    uint64_t count;
    if (!found)
        return;
    text = spf_text_between(found + strlen("\noverrun: "), spf_text_end(text));
    survey->overwritten += spf_take_uint(&text, &count) ? count : 0;
}

/* Returns where the section's contents start, or 0 if they are compressed. */
static uint64_t check_section(walk *self, uint64_t at)
{
    skip(self, &at, 2);
    bool is_compressed = take_number(self, &at, 2) & SECTION_IS_COMPRESSED;
    skip(self, &at, 4);
    uint64_t start = at + 8;
    skip_block(self, &at, 8);
    return is_compressed ? 0 : start;
}

static void check_v6_cpus(walk *self, uint64_t *at)
{
    for (unsigned i = 0; i < self->survey->cpu_count; i++)
        check_cpu_data(self, at, i, false);
}

static void check_buffer(walk *self, uint64_t at)
{
    uint64_t start = take_number(self, &at, 8);
    if (self->version == 6) {
        if (spf_starts_with(take(self, &start, LABEL_SIZE), SPF_TEXT("flyrecord")))
            check_v6_cpus(self, &start);
        return;
    }
    skip(self, &start, 2);
    bool is_compressed = take_number(self, &start, 2) & SECTION_IS_COMPRESSED;
    take_string(self, &at); /* its name */
    self->survey->counts_ticks |= is_counter(take_string(self, &at));
    self->page_size = take_number(self, &at, 4);
    for (uint64_t left = take_number(self, &at, 4); left && is_sound(self); left--) {
        uint64_t cpu = take_number(self, &at, 4);
        count_cpus(self, cpu + 1);
        check_cpu_data(self, &at, cpu, is_compressed);
    }
}

static void read_option(walk *self, uint64_t id, uint64_t at, uint64_t size)
{
    spf_text data = peek(self, at, (size_t)SPF_MIN(size, (uint64_t)LONGEST_TEXT));
    if (id == OPTION_BUFFER) {
        check_buffer(self, at);
    } else if (id == OPTION_CPUSTAT) {
        read_statistics(self->survey, data);
    } else if (id == OPTION_UNAME) {
        read_uname(self->survey, data);
    } else if (id == OPTION_TRACECLOCK) {
        self->has_clock = true;
        read_clock(self->survey, data);
    } else if (id == OPTION_TSC2NSEC) {
        self->converts_ticks = true;
    } else if (id == OPTION_CPUCOUNT && size != 4) {
        self->survey->foreign_option = at - 6;
    } else if (id == OPTION_CPUCOUNT) {
        count_cpus(self, take_number(self, &at, 4));
    } else if (id >= OPTION_FIRST_SECTION && id <= OPTION_LAST_SECTION && self->version > 6) {
        check_section(self, take_number(self, &at, 8));
    } else if (id == OPTION_BUFFER_TEXT) {
        self->fault = holds_text;
    }
}

static void walk_options(walk *self, uint64_t *at)
{
    for (uint64_t id; (id = take_number(self, at, 2)) != OPTION_DONE;) {
        uint64_t size = skip_block(self, at, 4);
        count_work(self, size);
        if (is_sound(self))
            read_option(self, id, *at - size, size);
    }
}

static void skip_formats(walk *self, uint64_t *at)
{
    for (uint64_t left = take_number(self, at, 4); left && is_sound(self); left--)
        skip_block(self, at, 8);
}

static void walk_v6(walk *self, uint64_t at)
{
    for (int header = 0; header < 2; header++) {
        take_string(self, &at);
        skip_block(self, &at, 8);
    }
    skip_formats(self, &at);
    for (uint64_t systems = take_number(self, &at, 4); systems && is_sound(self); systems--) {
        take_string(self, &at);
        skip_formats(self, &at);
    }
    skip_block(self, &at, 4); /* kallsyms */
    skip_block(self, &at, 4); /* printk formats */
    skip_block(self, &at, 8); /* command lines */
    count_cpus(self, take_number(self, &at, 4));
    spf_text label = take(self, &at, LABEL_SIZE);
    if (spf_starts_with(label, SPF_TEXT("options"))) {
        walk_options(self, &at);
        label = take(self, &at, LABEL_SIZE);
    }
    if (spf_starts_with(label, SPF_TEXT("latency")))
        self->fault = holds_text;
    check_v6_cpus(self, &at);
    /* Some writers left the clock out, or garbled it. */
    if (self->has_clock)
        read_clock(self->survey, peek(self, at, 128));
}

static void walk_v7(walk *self, uint64_t at)
{
    self->uses_zstd = spf_text_equals(take_string(self, &at), SPF_TEXT("zstd"));
    take_string(self, &at); /* its version */
    uint64_t next = take_number(self, &at, 8);
    if (!next && is_sound(self))
        self->fault = "it was never finished, as it has no options section";
    while (next && (at = check_section(self, next))) {
        walk_options(self, &at);
        skip(self, &at, 4);
        next = take_number(self, &at, 8);
    }
    /* Compressed options hide the count, and CPUs that do not exist cost little. */
    if (next)
        self->survey->cpu_count = SPF_MAX_LINUX_CPUS;
}

static void walk_file(walk *self)
{
    uint64_t at = strlen(SPF_TRACEDAT_MAGIC);
    spf_text version = take_string(self, &at);
    spf_take_uint(&version, &self->version);
    self->is_big_endian = take_number(self, &at, 1);
    self->long_size = take_number(self, &at, 1);
    self->page_size = take_number(self, &at, 4);
    if (self->version == 6)
        walk_v6(self, at);
    else if (self->version == 7)
        walk_v7(self, at);
    else if (is_sound(self))
        self->fault = "its version is neither 6 nor 7";
    self->survey->counts_ticks &= !self->converts_ticks;
}

spf_status spf_survey_tracedat(int descriptor, const char *name, bool mends, spf_survey *survey,
                               spf_error *error)
{
    struct stat facts;
    if (fstat(descriptor, &facts) != 0)
        return spf_fail_system(error, name);
    size_t size = (size_t)facts.st_size;
    *survey = (spf_survey){.size = size};
    walk self = {.survey = survey, .descriptor = descriptor, .mends = mends};
    walk_file(&self);
    bool lacked_memory = self.chunk.failed || self.window.failed;
    spf_buffer_free(&self.chunk);
    spf_buffer_free(&self.window);
    if (lacked_memory)
        return spf_fail_memory(error);
    if ((errno = self.read_error))
        return spf_fail_system(error, name);
    if ((errno = self.write_error))
        return spf_fail_system(error, spf_temporary_folder());
    if (self.needed)
        return SPF_FAIL(error, SPF_ERR_FORMAT,
                        "%s: the trace.dat is cut short or damaged: it has %zu bytes, and needs at "
                        "least %" PRIu64,
                        name, size, self.needed);
    if (self.fault)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: the trace.dat cannot be read: %s", name,
                        self.fault);
    return SPF_OK;
}
