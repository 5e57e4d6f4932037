#include "io/zip.h"

#include <isa-l/crc.h>

#include "io/archive_signature.h"
#include "io/decoders.h"
#include "io/recovery.h"

enum {
    FLAGS_AT = 6,
    METHOD_AT = 8,
    CHECKSUM_AT = 14,
    PACKED_SIZE_AT = 18,
    ENCRYPTED = 1 | 1 << 6,
    HAS_DESCRIPTOR = 1 << 3,
    STORE = 0,
    DEFLATE = 8,
    DESCRIPTOR_SIZE = 12, /* a checksum and two sizes */
    WIDE_DESCRIPTOR_SIZE = 20,
};

#define DESCRIPTOR_MARK SPF_TEXT("PK\7\10")

static uint64_t number_at(spf_text bytes, size_t offset, size_t size)
{
    uint64_t value = 0;
    while (size-- > 0)
        value = value << 8 | (uint8_t)bytes.data[offset + size];
    return value;
}

spf_zip_member spf_zip_member_of(spf_text header)
{
    if (header.length < SPF_ZIP_HEADER_SIZE || !spf_starts_with(header, SPF_ZIP_ENTRY))
        return (spf_zip_member){0};
    uint64_t flags = number_at(header, FLAGS_AT, 2);
    uint64_t method = number_at(header, METHOD_AT, 2);
    return (spf_zip_member){
        .is_ours = !(flags & ENCRYPTED) &&
                   (method == DEFLATE || (method == STORE && flags & HAS_DESCRIPTOR)),
        .is_stored = method == STORE,
        .has_descriptor = flags & HAS_DESCRIPTOR,
        .checksum = (uint32_t)number_at(header, CHECKSUM_AT, 4),
        .packed_size = (uint32_t)number_at(header, PACKED_SIZE_AT, 4),
    };
}

static spf_status read_packed(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *error)
{
    spf_zip_member *self = context;
    if (!self->packed_size)
        return SPF_OK;
    *length = spf_input_read(self->outer, out, SPF_MIN(capacity, self->packed_size));
    self->packed_size -= (uint32_t)*length;
    return *length ? SPF_OK : spf_stop_cut_short(self->outer, "zip", error);
}

/* An inner zip's descriptor has neither our checksum nor our size; damage spares one of them. */
static bool is_own_descriptor(const spf_zip_member *self, spf_text fields)
{
    return number_at(fields, 0, 4) == self->checksum_so_far ||
           number_at(fields, 4, 4) == (uint32_t)self->size_so_far;
}

/* It stops before each mark, and before what may prove to be the start of one. */
static spf_status read_stored(void *context, char *out, size_t capacity, size_t *length,
                              spf_error *error)
{
    const spf_zip_member *self = context;
    const spf_text mark = DESCRIPTOR_MARK;
    spf_text ahead = spf_input_peek(self->outer, mark.length + DESCRIPTOR_SIZE);
    if (memcmp(ahead.data, mark.data, SPF_MIN(ahead.length, mark.length)) == 0) {
        if (ahead.length < mark.length + DESCRIPTOR_SIZE)
            return spf_stop_cut_short(self->outer, "zip", error);
        if (is_own_descriptor(self, spf_text_after(ahead, mark.length)))
            return SPF_OK;
    }
    ahead.length = SPF_MIN(ahead.length, capacity);
    const char *next = spf_text_find(spf_text_after(ahead, 1), mark);
    size_t clear = SPF_MAX(ahead.length, mark.length) - (mark.length - 1);
    *length = spf_input_read(self->outer, out, next ? (size_t)(next - ahead.data) : clear);
    return SPF_OK;
}

spf_status spf_zip_member_open(spf_zip_member *member, spf_input *outer, spf_error *error)
{
    member->outer = outer;
    if (member->is_stored) {
        member->bytes = (spf_byte_source){member, read_stored, NULL};
        return SPF_OK;
    }
    /* The widest size means that the true one is in a zip64 field. */
    if (!member->has_descriptor && member->packed_size != UINT32_MAX) {
        /* Some tools call an empty file deflated, and write no data for it. */
        member->has_ended = !member->packed_size;
        SPF_TRY(spf_input_create(spf_input_name(outer),
                                 (spf_byte_source){member, read_packed, NULL}, &member->packed,
                                 error));
    }
    return spf_decode_zip_deflate(member->packed ? member->packed : outer, &member->bytes, error);
}

/* Its mark is optional, and its sizes are wider in zip64. */
static bool take_descriptor(spf_zip_member *self)
{
    spf_text whole = spf_input_peek(self->outer, DESCRIPTOR_MARK.length + WIDE_DESCRIPTOR_SIZE);
    spf_text rest = whole;
    spf_take_prefix(&rest, DESCRIPTOR_MARK);
    if (rest.length < DESCRIPTOR_SIZE)
        return false;
    self->checksum = (uint32_t)number_at(rest, 0, 4);
    bool is_wide = rest.length >= WIDE_DESCRIPTOR_SIZE &&
                   number_at(rest, DESCRIPTOR_SIZE, 8) == self->size_so_far;
    spf_input_skip(self->outer,
                   whole.length - rest.length + (is_wide ? WIDE_DESCRIPTOR_SIZE : DESCRIPTOR_SIZE));
    return true;
}

spf_status spf_zip_member_read(spf_zip_member *member, char *out, size_t capacity, size_t *length,
                               spf_error *error)
{
    if (!member->has_ended) {
        spf_status status = member->bytes.read(member->bytes.context, out, capacity, length, error);
        member->size_so_far += *length;
        member->checksum_so_far = crc32_gzip_refl(member->checksum_so_far, (uint8_t *)out, *length);
        member->has_ended = status != SPF_OK || *length == 0;
        if (status != SPF_OK || *length > 0)
            return status;
        if (member->has_descriptor && !take_descriptor(member))
            return spf_stop_cut_short(member->outer, "zip", error);
    }
    if (member->checksum != member->checksum_so_far)
        return spf_stop_corrupt("zip", "wrong checksum", error);
    return SPF_OK;
}

spf_status spf_zip_member_skip(spf_zip_member *member, spf_error *error)
{
    while (!member->packed && !member->has_ended) {
        char unwanted[32 * 1024];
        size_t length = 0;
        SPF_TRY(spf_zip_member_read(member, unwanted, sizeof unwanted, &length, error));
    }
    for (size_t length; member->packed && (length = spf_input_peek(member->packed, 1).length);)
        spf_input_skip(member->packed, length);
    return SPF_OK;
}

void spf_zip_member_close(spf_zip_member *member)
{
    if (member->bytes.close)
        member->bytes.close(member->bytes.context);
    if (member->packed)
        spf_input_close(member->packed);
    *member = (spf_zip_member){0};
}
