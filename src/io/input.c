#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/scan.h"

enum {
    FILL_SIZE = 64 * 1024,
    DIRECT_READ_SIZE = 4 * 1024,
    PIPE_SIZE = 1024 * 1024, /* the most that Linux grants an ordinary user */
};

struct spf_input {
    spf_byte_source source;
    spf_meter *meter; /* may be NULL */
    spf_buffer window;
    size_t position; /* in the window */
    uint64_t offset;
    bool has_ended;
    spf_error ending; /* SPF_ERR_FORMAT is damage */
    char name[];
};

static const char no_bytes[SPF_SCAN_PADDING];

static void close_source(spf_byte_source source)
{
    if (source.close)
        source.close(source.context);
}

spf_status spf_input_create(const char *name, spf_byte_source source, spf_input **input,
                            spf_error *error)
{
    size_t name_size = strlen(name) + 1;
    *input = calloc(1, sizeof **input + name_size);
    if (!*input) {
        close_source(source);
        return spf_fail_memory(error);
    }
    (*input)->source = source;
    memcpy((*input)->name, name, name_size);
    return SPF_OK;
}

void spf_input_close(spf_input *input)
{
    if (!input)
        return;
    close_source(input->source);
    spf_buffer_free(&input->window);
    free(input);
}

void spf_input_watch(spf_input *input, spf_meter *meter)
{
    input->meter = meter;
}

const char *spf_input_name(const spf_input *input)
{
    return input->name;
}

static size_t pull(spf_input *input, char *out, size_t capacity)
{
    size_t length = 0;
    input->ending.code =
        input->source.read(input->source.context, out, capacity, &length, &input->ending);
    if (input->meter && input->ending.code == SPF_OK)
        input->ending.code = spf_meter_advance(input->meter, length, &input->ending);
    input->has_ended = input->ending.code != SPF_OK || length == 0;
    return length;
}

static spf_text unconsumed(const spf_input *input)
{
    if (!input->window.data)
        return (spf_text){no_bytes, 0};
    return spf_text_after(spf_buffer_text(&input->window), input->position);
}

static void fill(spf_input *input, size_t wanted)
{
    spf_buffer *window = &input->window;
    if (input->position > 0) {
        window->length -= input->position;
        memmove(window->data, window->data + input->position, window->length);
        input->position = 0;
    }
    while (window->length < wanted && !input->has_ended) {
        /* `wanted` may be a length from a damaged file, so grow only as bytes really come. */
        size_t step = SPF_MAX(SPF_MIN(wanted - window->length, window->length), (size_t)FILL_SIZE);
        char *room = spf_buffer_reserve(window, step + SPF_SCAN_PADDING);
        if (room) {
            window->length += pull(input, room, step);
        } else {
            input->ending.code = spf_fail_memory(&input->ending);
            input->has_ended = true;
        }
    }
    if (window->data)
        memset(window->data + window->length, 0, SPF_SCAN_PADDING);
}

spf_text spf_input_peek(spf_input *input, size_t wanted)
{
    if (unconsumed(input).length < wanted && !input->has_ended)
        fill(input, wanted);
    return unconsumed(input);
}

void spf_input_skip(spf_input *input, size_t count)
{
    input->position += count;
    input->offset += count;
}

size_t spf_input_read(spf_input *input, char *out, size_t capacity)
{
    size_t done = 0;
    while (done < capacity) {
        size_t missing = capacity - done;
        size_t length;
        if (missing >= DIRECT_READ_SIZE && unconsumed(input).length == 0 && !input->has_ended) {
            length = pull(input, out + done, missing);
            input->offset += length;
        } else {
            spf_text ahead = spf_input_peek(input, 1);
            length = SPF_MIN(ahead.length, missing);
            memcpy(out + done, ahead.data, length);
            spf_input_skip(input, length);
        }
        if (length == 0)
            break;
        done += length;
    }
    return done;
}

uint64_t spf_input_offset(const spf_input *input)
{
    return input->offset;
}

spf_status spf_input_status(const spf_input *input, spf_error *error)
{
    if (input->ending.code == SPF_OK || input->ending.code == SPF_ERR_FORMAT)
        return SPF_OK;
    *error = input->ending;
    return input->ending.code;
}

const char *spf_input_damage(const spf_input *input)
{
    return input->ending.code == SPF_ERR_FORMAT ? input->ending.message : NULL;
}

spf_status spf_input_pass_on_ending(const spf_input *input, spf_error *error)
{
    if (input->ending.code != SPF_OK)
        *error = input->ending;
    return input->ending.code;
}

static spf_status read_memory(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *error)
{
    (void)error;
    spf_text *rest = context;
    *length = SPF_MIN(capacity, rest->length);
    memcpy(out, rest->data, *length);
    *rest = spf_text_after(*rest, *length);
    return SPF_OK;
}

spf_byte_source spf_memory_source(spf_text *rest)
{
    return (spf_byte_source){rest, read_memory, NULL};
}

typedef struct file {
    int descriptor;
    off_t size; /* when it was opened, if it is a regular file; else 0 */
    char name[];
} file;

static off_t size_of(int descriptor)
{
    struct stat facts;
    return fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode) ? facts.st_size : 0;
}

/* What was read may then be parts of two captures, so this is no mere damage. */
static spf_status check_size(const file *self, spf_error *error)
{
    if (size_of(self->descriptor) >= self->size)
        return SPF_OK;
    return SPF_FAIL(error, SPF_ERR_IO, "%s: the file shrank while it was being read", self->name);
}

static spf_status read_file(void *context, char *out, size_t capacity, size_t *length,
                            spf_error *error)
{
    const file *self = context;
    ssize_t count = TEMP_FAILURE_RETRY(read(self->descriptor, out, capacity));
    if (count < 0)
        return spf_fail_system(error, self->name);
    *length = (size_t)count;
    return count ? SPF_OK : check_size(self, error);
}

spf_status spf_input_check_size(const spf_input *input, spf_error *error)
{
    return input->source.read == read_file ? check_size(input->source.context, error) : SPF_OK;
}

int spf_input_descriptor(const spf_input *input)
{
    if (input->source.read != read_file)
        return -1;
    int descriptor = ((const file *)input->source.context)->descriptor;
    /* Standard input may have been handed over part way through its file. */
    off_t pulled = (off_t)(input->offset + unconsumed(input).length);
    struct stat facts;
    bool is_regular = fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
    return is_regular && lseek(descriptor, 0, SEEK_CUR) == pulled ? descriptor : -1;
}

static void close_file(void *context)
{
    file *self = context;
    close(self->descriptor);
    free(self);
}

/* -1, with errno set, on failure. */
static int open_stream(const char *path, bool is_standard_input)
{
    int descriptor = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    if (descriptor < 0 || fstat(descriptor, &facts) != 0)
        return descriptor;
    if (S_ISDIR(facts.st_mode)) {
        close(descriptor);
        errno = EISDIR;
        return -1;
    }
    if (S_ISFIFO(facts.st_mode))
        fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE);
    return descriptor;
}

spf_status spf_input_open(const char *path, spf_input **input, spf_error *error)
{
    *input = NULL;
    bool is_standard_input = strcmp(path, "-") == 0;
    const char *name = is_standard_input ? "standard input" : path;
    int descriptor = open_stream(path, is_standard_input);
    if (descriptor < 0)
        return spf_fail_system(error, name);

    size_t name_size = strlen(name) + 1;
    file *self = malloc(sizeof *self + name_size);
    if (!self) {
        close(descriptor);
        return spf_fail_memory(error);
    }
    self->descriptor = descriptor;
    self->size = size_of(descriptor);
    memcpy(self->name, name, name_size);
    return spf_input_create(name, (spf_byte_source){self, read_file, close_file}, input, error);
}
