/* The keys and values of a span or event, packed into a few bytes each. */
#ifndef SPF_MODEL_ARGS_H
#define SPF_MODEL_ARGS_H

#include "base/buffer.h"
#include "base/pool.h"
#include "spanfold/table.h"

/* A string in the trace's pool. 0 is the empty string. */
typedef uint32_t spf_name;

/* A packed list that lasts as long as the trace. NULL is the empty list. */
typedef const struct spf_packed_args *spf_args;

typedef enum spf_arg_type {
    SPF_ARG_NULL = 1,
    SPF_ARG_BOOL,
    SPF_ARG_INT,
    SPF_ARG_UINT,
    SPF_ARG_POINTER,
    SPF_ARG_REAL,
    SPF_ARG_STRING,
    SPF_ARG_JSON,  /* an array or object, as valid JSON with no white space between tokens */
    SPF_ARG_BYTES, /* for the input's own format to carry over; not text */
} spf_arg_type;

typedef struct spf_arg {
    spf_name key;
    spf_arg_type type;
    union {
        int64_t integer; /* also a bool */
        uint64_t natural;
        double real;
    };
    spf_text text;   /* of a string, JSON or bytes */
    spf_name name;   /* the same text in the pool, or 0 if it is not there */
    unsigned traits; /* of the text */
} spf_arg;

/* The key for the part of a kernel event's text that is not `key=value`. It comes first. */
#define SPF_FREE_TEXT_KEY "text"

/* Starts as {.arena.store = store}; free `pending` when done. Failures are noted in the store. */
typedef struct spf_args_builder {
    spf_buffer pending;
    spf_arena arena;
} spf_args_builder;

/* For a null, a bool, a pointer or an unsigned number. */
void spf_args_add_natural(spf_args_builder *builder, spf_name key, spf_arg_type type,
                          uint64_t value);
void spf_args_add_int(spf_args_builder *builder, spf_name key, int64_t value);
void spf_args_add_real(spf_args_builder *builder, spf_name key, double value);

/* A string or JSON that is in the pool: the choice for values that repeat. */
void spf_args_add_name(spf_args_builder *builder, spf_name key, spf_arg_type type, spf_name value);

/* A string, JSON or bytes, copied into the list. Text is repaired to valid UTF-8. */
void spf_args_add_text(spf_args_builder *builder, spf_name key, spf_arg_type type, spf_text value);

void spf_args_add_value(spf_args_builder *builder, spf_name key, spf_value value);

/* The list of all that was added since the last finish. */
spf_args spf_args_finish(spf_args_builder *builder);

/* The same, with these bytes as the first arg. They may be many, and are copied only once. */
spf_args spf_args_finish_after_bytes(spf_args_builder *builder, spf_name key, spf_text bytes);

static inline void spf_args_discard(spf_args_builder *builder)
{
    builder->pending.length = 0;
}

/* The same list, in the builder's arena. */
spf_args spf_args_copy(spf_args_builder *builder, spf_args list);

/* Both lists in one. Where both have a key, the later value wins. Nothing may be pending. */
spf_args spf_args_join(spf_args_builder *builder, spf_args earlier, spf_args later);

/* Takes the first arg off the list; false if it is empty. */
bool spf_args_next(spf_args *list, const spf_pool *strings, spf_arg *arg);

bool spf_args_find(spf_args list, const spf_pool *strings, spf_name key, spf_arg *arg);

#endif
