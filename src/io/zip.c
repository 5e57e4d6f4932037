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
    return (spf_zip_member){
        .is_deflated = number_at(header, METHOD_AT, 2) == DEFLATE && !(flags & ENCRYPTED),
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

spf_status spf_zip_member_open(spf_zip_member *member, spf_input *outer, spf_error *error)
{
    member->outer = outer;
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
