/* What the decoders share for getting past damage and telling of it. */
#ifndef SPF_IO_RECOVERY_H
#define SPF_IO_RECOVERY_H

#include "io/input.h"

/* These two yield what a byte source's `read` returns. Damage to `outer` explains a cut best. */
spf_status spf_stop_cut_short(const spf_input *outer, const char *format, spf_error *error);
spf_status spf_stop_corrupt(const char *format, const char *cause, spf_error *error);

/* Consumes zeros and white space, as tapes and consoles add. False if nothing else follows. */
bool spf_skip_padding(spf_input *input);

/* A kind of header. */
typedef struct spf_header {
    size_t size; /* how much `matches` needs to see */
    bool (*matches)(spf_text ahead);
} spf_header;

/* Consumes up to the next header at or after offset `from`. False if the input ends first. */
bool spf_seek_header(spf_input *input, spf_header header, uint64_t from);

/* Compressed data as a series of frames, of which a corrupt one does not cost those after it. */
typedef struct spf_frame_walk {
    spf_input *outer;
    const char *format;
    spf_header header; /* all zero if there is only ever one frame */
    bool leaves_rest;  /* what follows that one frame is the caller's business */
    bool has_gap;      /* data is missing from before the present frame */
    uint64_t start;    /* of the present frame */
    spf_error damage;  /* the first */
} spf_frame_walk;

void spf_frame_walk_note_corrupt(spf_frame_walk *frames, const char *cause);

/* Moves on from a frame that has ended or failed. False if there is no other. */
bool spf_frame_walk_next(spf_frame_walk *frames);

/* Where a frame follows a gap, gives zeros, so that readers see damage and join nothing over it. */
size_t spf_frame_walk_fill_gap(spf_frame_walk *frames, char *out);

/* What `read` returns when the data has run out, between frames or inside one. */
spf_status spf_frame_walk_end(const spf_frame_walk *frames, bool is_inside, spf_error *error);

#endif
