#include "io/archive.h"

#include <endian.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "io/archive_signature.h"
#include "io/libarchive.h"
#include "io/recovery.h"
#include "io/zip.h"

enum {
    ZIP_SIGNATURE_SIZE = 4,
    ZIP_LISTING_SIZE = 46, /* a central directory record, less its three strings */
    ZIP_LISTING_LENGTHS_AT = 28,
};

#define ZIP_LISTING SPF_TEXT("PK\1\2")
#define ZIP_END SPF_TEXT("PK\5\6")

struct spf_archive {
    spf_libarchive library;
    spf_input *outer;
    locale_t utf8; /* libarchive gives names in the thread's locale */
    bool is_zip;
    bool has_ended;
    bool has_faulted;
    size_t entry_count;

    /* A fault may kill the reader. Another then starts at the next header. */
    struct archive *reader;
    uint64_t reader_start; /* these two are offsets in the outer input */
    uint64_t lent_end;
    bool has_run_dry;
    bool is_reader_spent;

    spf_zip_member member; /* if it is ours, it has taken over from the reader */
    bool is_encrypted;
    int result;          /* of the last read in the current file */
    spf_text block;      /* what is left of that read */
    int64_t hole;        /* zeros that come before the block, in a sparse file */
    int64_t file_offset; /* of the block's end */
};

static const char *format_of(const spf_archive *self)
{
    return self->is_zip ? "zip" : "tar";
}

/* Only what the reader has really used leaves the outer input, so that we can take over from it. */
static void catch_up(const spf_archive *self)
{
    la_int64_t used = self->library.filter_bytes(self->reader, -1);
    uint64_t position = self->reader_start + (uint64_t)SPF_MAX(used, 0);
    if (position > spf_input_offset(self->outer))
        spf_input_skip(self->outer, position - spf_input_offset(self->outer));
}

static la_ssize_t lend_bytes(struct archive *reader, void *context, const void **bytes)
{
    (void)reader;
    spf_archive *self = context;
    catch_up(self);
    size_t lent = self->lent_end - spf_input_offset(self->outer);
    spf_text fresh = spf_text_after(spf_input_peek(self->outer, lent + 1), lent);
    *bytes = fresh.data;
    self->lent_end += fresh.length;
    self->has_run_dry = fresh.length == 0;
    return (la_ssize_t)fresh.length;
}

static spf_status describe_fault(spf_archive *self, spf_error *error)
{
    if (self->library.error_number(self->reader) == ENOMEM)
        return spf_fail_memory(error);
    const char *cause = self->library.error_string(self->reader);
    self->has_faulted = true;
    self->has_ended = self->has_run_dry && self->is_reader_spent;
    if (self->has_ended)
        return spf_stop_cut_short(self->outer, format_of(self), error);
    return spf_stop_corrupt(format_of(self), cause ? cause : "bad header", error);
}

static void fetch_block(spf_archive *self)
{
    const void *data = NULL;
    size_t length = 0;
    la_int64_t offset = self->file_offset;
    self->result = self->library.read_data_block(self->reader, &data, &length, &offset);
    self->is_reader_spent = self->result == ARCHIVE_FATAL;
    /* A wrong checksum comes with the file's last bytes. */
    self->block = data && !self->is_reader_spent ? (spf_text){data, length} : SPF_TEXT("");
    self->hole = self->result >= ARCHIVE_OK ? offset - self->file_offset : 0;
    self->file_offset = offset + (int64_t)self->block.length;
}

static spf_status read_member(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *error)
{
    spf_archive *self = context;
    if (self->is_encrypted)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "it is encrypted; unzip it first");
    if (self->member.is_ours) {
        spf_status status = spf_zip_member_read(&self->member, out, capacity, length, error);
        self->has_faulted |= status != SPF_OK;
        return status;
    }
    while (self->block.length == 0 && self->hole <= 0) {
        if (self->result == ARCHIVE_EOF)
            return SPF_OK;
        /* Such as Deflate64, which Windows uses for large files. */
        if (self->result == ARCHIVE_FAILED && self->file_offset == 0)
            return SPF_FAIL(error, SPF_ERR_FORMAT,
                            "its kind of zip compression is not read; unzip it first");
        if (self->result != ARCHIVE_OK)
            return describe_fault(self, error);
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
    if (self->reader)
        library->read_free(self->reader);
    self->reader = library->read_new();
    if (!self->reader)
        return spf_fail_memory(error);
    self->lent_end = self->reader_start = spf_input_offset(self->outer);
    self->has_run_dry = false;
    if (self->is_zip)
        library->read_support_format_zip_streamable(self->reader);
    else
        library->read_support_format_tar(self->reader);
    self->is_reader_spent =
        library->read_open(self->reader, self, NULL, lend_bytes, NULL) != ARCHIVE_OK;
    return self->is_reader_spent ? describe_fault(self, error) : SPF_OK;
}

/* A checksum of the layer around the archive comes after the archive's own end. */
static spf_status finish(spf_archive *self, spf_error *error)
{
    self->has_ended = true;
    for (size_t length; (length = spf_input_peek(self->outer, 1).length) > 0;)
        spf_input_skip(self->outer, length);
    return spf_input_pass_on_ending(self->outer, error);
}

static size_t count_listings(spf_input *input)
{
    for (size_t count = 0;; count++) {
        spf_text ahead = spf_input_peek(input, ZIP_LISTING_SIZE);
        if (ahead.length < ZIP_LISTING_SIZE || !spf_starts_with(ahead, ZIP_LISTING))
            return count;
        uint16_t lengths[3];
        memcpy(lengths, ahead.data + ZIP_LISTING_LENGTHS_AT, sizeof lengths);
        size_t size = ZIP_LISTING_SIZE;
        for (size_t i = 0; i < SPF_COUNT(lengths); i++)
            size += le16toh(lengths[i]);
        if (spf_input_peek(input, size).length < size)
            return count;
        spf_input_skip(input, size);
    }
}

/* A broken signature is passed over in silence, but the directory at the end tells. */
static spf_status end_zip(spf_archive *self, spf_error *error)
{
    size_t listed = count_listings(self->outer);
    SPF_TRY(finish(self, error));
    if (listed > self->entry_count && !self->has_faulted)
        return spf_stop_corrupt("zip", "a file that it lists cannot be found", error);
    return SPF_OK;
}

/* More than padding after the end mark is either a second archive or what a zeroed header hid. */
static spf_status end_tar(spf_archive *self, spf_error *error)
{
    bool has_end_mark = self->library.filter_bytes(self->reader, -1) >
                        self->library.read_header_position(self->reader);
    if (!has_end_mark) {
        self->has_ended = true;
        return spf_stop_cut_short(self->outer, "tar", error);
    }
    if (!spf_skip_padding(self->outer))
        return finish(self, error);
    self->is_reader_spent = true;
    if (spf_is_tar(spf_input_peek(self->outer, SPF_TAR_BLOCK_SIZE)))
        return SPF_OK;
    return spf_stop_corrupt("tar", "bad header", error);
}

/* macOS packs each file's resource fork beside it as "._name". */
static bool is_stream(const spf_archive *self, struct archive_entry *entry, const char *name)
{
    const char *slash = strrchr(name, '/');
    return self->library.entry_filetype(entry) == AE_IFREG &&
           !self->library.entry_hardlink(entry) && strncmp(slash ? slash + 1 : name, "._", 2) != 0;
}

/* Sets the name if the entry is a file. */
static spf_status read_entry(spf_archive *self, const char **name, spf_error *error)
{
    struct archive_entry *entry;
    int result = self->library.read_next_header(self->reader, &entry);
    if (result == ARCHIVE_EOF) {
        catch_up(self);
        return self->is_zip ? end_zip(self, error) : end_tar(self, error);
    }
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN) {
        self->is_reader_spent = true;
        return describe_fault(self, error);
    }
    self->entry_count++;
    /* A link's data has been read as part of its header. */
    self->member.is_ours &= self->library.entry_filetype(entry) != AE_IFLNK;
    if (self->member.is_ours) {
        catch_up(self);
        SPF_TRY(spf_zip_member_open(&self->member, self->outer, error));
    }
    self->is_encrypted = self->library.entry_is_encrypted(entry);
    const char *path = self->library.entry_pathname(entry);
    if (!path)
        path = "(unreadable name)";
    if (is_stream(self, entry, path))
        *name = path;
    return SPF_OK;
}

static bool is_zip_header(spf_text ahead)
{
    return spf_starts_with(ahead, SPF_ZIP_ENTRY) || spf_starts_with(ahead, ZIP_LISTING) ||
           spf_starts_with(ahead, ZIP_END);
}

static spf_status leave_zip_entry(spf_archive *self, spf_error *error)
{
    spf_status status = SPF_OK;
    if (self->member.outer) {
        status = spf_zip_member_skip(&self->member, error);
    } else if (self->reader) {
        if (!self->is_reader_spent && self->library.read_data_skip(self->reader) < ARCHIVE_WARN) {
            self->is_reader_spent = true;
            /* Without its size, it takes the password to skip one. The next header is sought. */
            status = self->is_encrypted ? SPF_OK : describe_fault(self, error);
        }
        catch_up(self);
    }
    if (self->reader)
        self->library.read_free(self->reader);
    self->reader = NULL;
    spf_zip_member_close(&self->member);
    self->has_faulted |= status != SPF_OK;
    return status;
}

/* Each entry gets a reader of its own, so that we see its header first. */
static spf_status read_zip_entry(spf_archive *self, const char **name, spf_error *error)
{
    SPF_TRY(leave_zip_entry(self, error));
    uint64_t from = self->entry_count || self->has_faulted ? self->reader_start + 1 : 0;
    if (!spf_seek_header(self->outer, (spf_header){ZIP_SIGNATURE_SIZE, is_zip_header}, from)) {
        self->has_ended = true;
        return self->has_faulted ? finish(self, error)
                                 : spf_stop_cut_short(self->outer, "zip", error);
    }
    spf_text header = spf_input_peek(self->outer, SPF_ZIP_HEADER_SIZE);
    if (!spf_starts_with(header, SPF_ZIP_ENTRY))
        return end_zip(self, error);
    self->member = spf_zip_member_of(header);
    SPF_TRY(start_reader(self, error));
    return read_entry(self, name, error);
}

static spf_status read_tar_entry(spf_archive *self, const char **name, spf_error *error)
{
    if (!self->reader)
        SPF_TRY(start_reader(self, error));
    if (!self->is_reader_spent)
        return read_entry(self, name, error);
    catch_up(self);
    if (!spf_seek_header(self->outer, (spf_header){SPF_TAR_BLOCK_SIZE, spf_is_tar},
                         self->reader_start + 1))
        return finish(self, error);
    return start_reader(self, error);
}

static spf_status find_file(spf_archive *self, const char **name, spf_error *error)
{
    while (!*name && !self->has_ended)
        SPF_TRY(self->is_zip ? read_zip_entry(self, name, error)
                             : read_tar_entry(self, name, error));
    return SPF_OK;
}

spf_status spf_archive_next(spf_archive *archive, const char **name, spf_byte_source *bytes,
                            spf_error *error)
{
    *name = NULL;
    if (archive->has_ended)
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
    self->is_zip = spf_is_zip(spf_input_peek(outer, SPF_TAR_BLOCK_SIZE));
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
    spf_zip_member_close(&archive->member);
    if (archive->reader)
        archive->library.read_free(archive->reader);
    if (archive->utf8)
        freelocale(archive->utf8);
    free(archive);
}
