#include "io/archive.h"

#include <locale.h>
#include <stdlib.h>

#include "io/decoders.h"
#include "io/libarchive.h"

enum {
    TAR_BLOCK_SIZE = 512,
    TAR_CHECKSUM_AT = 148,
    TAR_CHECKSUM_SIZE = 8,
};

struct spf_archive {
    spf_libarchive library;
    spf_input *outer;
    locale_t utf8; /* libarchive gives names in the thread's locale */
    bool is_zip;
    bool has_ended;

    struct archive *reader; /* NULL before the first file, and after a fault that ends it */
    uint64_t reader_start;  /* in the outer input */
    size_t lent;            /* bytes peeked for the reader and not yet consumed */
    bool has_run_dry;
    bool is_reader_dead;

    bool is_encrypted;
    int result;          /* of the last read in the current file */
    spf_text block;      /* what is left of that read */
    int64_t hole;        /* zeros that come before the block, in a sparse file */
    int64_t file_offset; /* of the block's end */
};

static bool is_zip(spf_text head)
{
    return spf_starts_with(head, SPF_TEXT("PK\3\4")) || spf_starts_with(head, SPF_TEXT("PK\5\6")) ||
           spf_starts_with(head, SPF_TEXT("PK\7\10PK\3\4"));
}

/* The oldest tar has no magic number, but every kind has the checksum. */
static bool is_tar(spf_text head)
{
    if (head.length < TAR_BLOCK_SIZE)
        return false;
    unsigned long sum = (unsigned long)' ' * TAR_CHECKSUM_SIZE;
    for (size_t i = 0; i < TAR_BLOCK_SIZE; i++)
        if (i < TAR_CHECKSUM_AT || i >= TAR_CHECKSUM_AT + TAR_CHECKSUM_SIZE)
            sum += (unsigned char)head.data[i];
    char stated[TAR_CHECKSUM_SIZE + 1] = {0};
    memcpy(stated, head.data + TAR_CHECKSUM_AT, TAR_CHECKSUM_SIZE);
    return strtoul(stated, NULL, 8) == sum && memchr(head.data, '\0', TAR_BLOCK_SIZE);
}

bool spf_is_archive(spf_text head)
{
    return is_zip(head) || is_tar(head);
}

static const char *format_of(const spf_archive *self)
{
    return self->is_zip ? "zip" : "tar";
}

static la_ssize_t lend_bytes(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    spf_archive *self = context;
    spf_input_skip(self->outer, self->lent);
    spf_text ahead = spf_input_peek(self->outer, 1);
    *bytes = ahead.data;
    self->lent = ahead.length;
    self->has_run_dry = ahead.length == 0;
    return (la_ssize_t)ahead.length;
}

static spf_status describe_fault(spf_archive *self, int result, spf_error *error)
{
    self->is_reader_dead = result == ARCHIVE_FATAL;
    const char *cause = self->library.error_string(self->reader);
    if (self->has_run_dry && self->is_reader_dead)
        return spf_stop_cut_short(self->outer, format_of(self), error);
    return spf_stop_corrupt(format_of(self), cause ? cause : "bad header", error);
}

static void fetch_block(spf_archive *self)
{
    const void *data = NULL;
    size_t length = 0;
    la_int64_t offset = self->file_offset;
    self->result = self->library.read_data_block(self->reader, &data, &length, &offset);
    self->is_reader_dead = self->result == ARCHIVE_FATAL;
    /* A wrong checksum comes with the file's last bytes. */
    self->block = data && !self->is_reader_dead ? (spf_text){data, length} : SPF_TEXT("");
    self->hole = self->result >= ARCHIVE_OK ? offset - self->file_offset : 0;
    self->file_offset = offset + (int64_t)self->block.length;
}

static spf_status read_member(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *error)
{
    spf_archive *self = context;
    if (self->is_encrypted)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "it is encrypted; unzip it first");
    while (self->block.length == 0 && self->hole <= 0) {
        if (self->result == ARCHIVE_EOF)
            return SPF_OK;
        if (self->result != ARCHIVE_OK)
            return describe_fault(self, self->result, error);
        fetch_block(self);
    }
    if (self->hole > 0) {
        *length = SPF_MIN((size_t)self->hole, capacity);
        memset(out, 0, *length);
        self->hole -= (int64_t)*length;
    } else {
        *length = SPF_MIN(self->block.length, capacity);
        memcpy(out, self->block.data, *length);
        self->block = spf_text_after(self->block, *length);
    }
    return SPF_OK;
}

static spf_status start_reader(spf_archive *self, spf_error *error)
{
    const spf_libarchive *library = &self->library;
    self->reader = library->read_new();
    if (!self->reader)
        return spf_fail_memory(error);
    self->reader_start = spf_input_offset(self->outer);
    if (self->is_zip)
        library->read_support_format_zip_streamable(self->reader);
    else
        library->read_support_format_tar(self->reader);
    int result = library->read_open(self->reader, self, NULL, lend_bytes, NULL);
    return result == ARCHIVE_OK ? SPF_OK : describe_fault(self, ARCHIVE_FATAL, error);
}

/* macOS packs each file's resource fork beside it as "._name". */
static bool is_stream(const spf_archive *self, struct archive_entry *entry, const char *name)
{
    const char *slash = strrchr(name, '/');
    return self->library.entry_filetype(entry) == AE_IFREG &&
           !self->library.entry_hardlink(entry) && strncmp(slash ? slash + 1 : name, "._", 2) != 0;
}

/* A checksum of the layer around the archive comes after the archive's own end. */
static spf_status finish(spf_archive *self, spf_error *error)
{
    self->has_ended = true;
    do
        spf_input_skip(self->outer, self->lent);
    while ((self->lent = spf_input_peek(self->outer, 1).length) > 0);
    return spf_input_pass_on_ending(self->outer, error);
}

static spf_status find_file(spf_archive *self, const char **name, spf_error *error)
{
    if (!self->reader)
        SPF_TRY(start_reader(self, error));
    for (;;) {
        struct archive_entry *entry;
        int result = self->library.read_next_header(self->reader, &entry);
        if (result == ARCHIVE_EOF)
            return finish(self, error);
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return describe_fault(self, result, error);
        const char *path = self->library.entry_pathname(entry);
        if (!path)
            path = "(unreadable name)";
        if (is_stream(self, entry, path)) {
            self->is_encrypted = self->library.entry_is_encrypted(entry);
            *name = path;
            return SPF_OK;
        }
    }
}

spf_status spf_archive_next(spf_archive *archive, const char **name, spf_byte_source *bytes,
                            spf_error *error)
{
    *name = NULL;
    if (archive->has_ended || archive->is_reader_dead)
        return spf_input_status(archive->outer, error);
    archive->result = ARCHIVE_OK;
    archive->block = SPF_TEXT("");
    archive->hole = archive->file_offset = 0;
    *bytes = (spf_byte_source){archive, read_member, NULL};

    locale_t callers = uselocale(archive->utf8);
    spf_status status = find_file(archive, name, error);
    uselocale(callers);
    return status;
}

spf_status spf_archive_open(spf_input *outer, spf_archive **archive, spf_error *error)
{
    spf_archive *self = calloc(1, sizeof *self);
    if (!self)
        return spf_fail_memory(error);
    self->outer = outer;
    self->is_zip = is_zip(spf_input_peek(outer, TAR_BLOCK_SIZE));
    self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    spf_status status = spf_libarchive_load(&self->library, spf_input_name(outer), error);
    if (status == SPF_OK)
        *archive = self;
    else
        spf_archive_close(self);
    return status;
}

void spf_archive_close(spf_archive *archive)
{
    if (archive->reader)
        archive->library.read_free(archive->reader);
    if (archive->utf8)
        freelocale(archive->utf8);
    spf_libarchive_unload(&archive->library);
    free(archive);
}
