#include "io/recovery.h"

#include <inttypes.h>

enum {
    SMALLEST_FRAME = 16, /* fewer stray bytes than this were no frame of events */
    GAP_SIZE = 8,
};

spf_status spf_stop_cut_short(const spf_input *outer, const char *format, spf_error *error)
{
    SPF_TRY(spf_input_pass_on_ending(outer, error));
    return SPF_FAIL(error, SPF_ERR_FORMAT, "the %s data is cut short", format);
}

spf_status spf_stop_corrupt(const char *format, const char *cause, spf_error *error)
{
    return SPF_FAIL(error, SPF_ERR_FORMAT, "the %s data is corrupt: %s", format, cause);
}

bool spf_skip_padding(spf_input *input)
{
    for (spf_text ahead; (ahead = spf_input_peek(input, 1)).length > 0;) {
        size_t count = 0;
        while (count < ahead.length && (!ahead.data[count] || spf_is_space(ahead.data[count])))
            count++;
        spf_input_skip(input, count);
        if (count < ahead.length)
            return true;
    }
    return false;
}

bool spf_seek_header(spf_input *input, spf_header header, uint64_t from)
{
    for (spf_text ahead; (ahead = spf_input_peek(input, header.size)).length >= header.size;) {
        uint64_t offset = spf_input_offset(input);
        size_t places = ahead.length - header.size + 1;
        size_t at = 0;
        while (at < places && (offset + at < from || !header.matches(spf_text_after(ahead, at))))
            at++;
        spf_input_skip(input, at);
        if (at < places)
            return true;
    }
    return false;
}

void spf_frame_walk_note_corrupt(spf_frame_walk *frames, const char *cause)
{
    frames->has_gap = !strstr(cause, "checksum");
    if (frames->damage.code == SPF_OK)
        spf_stop_corrupt(frames->format, cause, &frames->damage);
}

bool spf_frame_walk_next(spf_frame_walk *frames)
{
    if (frames->leaves_rest || !spf_skip_padding(frames->outer))
        return false;
    uint64_t expected = spf_input_offset(frames->outer);
    bool is_found =
        frames->header.matches && spf_seek_header(frames->outer, frames->header, frames->start + 1);
    frames->start = spf_input_offset(frames->outer);
    frames->has_gap |= frames->start > expected + SMALLEST_FRAME;
    if ((!is_found || frames->start != expected) && frames->damage.code == SPF_OK)
        spf_set_error(&frames->damage, SPF_ERR_FORMAT,
                      "what starts at byte %" PRIu64 " is not %s data, and is ignored", expected,
                      frames->format);
    return is_found;
}

size_t spf_frame_walk_fill_gap(spf_frame_walk *frames, char *out)
{
    size_t length = frames->has_gap ? GAP_SIZE : 0;
    memset(out, 0, length);
    frames->has_gap = false;
    return length;
}

spf_status spf_frame_walk_end(const spf_frame_walk *frames, bool is_inside, spf_error *error)
{
    SPF_TRY(spf_input_pass_on_ending(frames->outer, error));
    if (frames->damage.code != SPF_OK) {
        *error = frames->damage;
        return SPF_ERR_FORMAT;
    }
    return is_inside ? spf_stop_cut_short(frames->outer, frames->format, error) : SPF_OK;
}
