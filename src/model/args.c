/* A list is a run of (type, key, value), with numbers as varints, and then a zero byte. */
#include "model/args.h"

#include "base/map.h"
#include "base/utf8.h"
#include "base/varint.h"

/* With the type: the value is a length, traits and text, not a name. */
#define IS_INLINE 0x10

static char *start_arg(spf_args_builder *builder, spf_name key, unsigned type, size_t text_room)
{
    char *at = spf_buffer_reserve(&builder->pending, 2 + 2 * SPF_VARINT_ROOM + text_room);
    if (!at)
        return NULL;
    *at = (char)type;
    return spf_put_varint(at + 1, key);
}

void spf_args_add_natural(spf_args_builder *builder, spf_name key, spf_arg_type type,
                          uint64_t value)
{
    char *at = start_arg(builder, key, type, 0);
    if (at)
        spf_buffer_advance(&builder->pending, spf_put_varint(at, value));
}

void spf_args_add_int(spf_args_builder *builder, spf_name key, int64_t value)
{
    uint64_t zigzag = (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
    spf_args_add_natural(builder, key, SPF_ARG_INT, zigzag);
}

void spf_args_add_real(spf_args_builder *builder, spf_name key, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    /* Round numbers end in zero bytes, which a varint drops once they lead. */
    spf_args_add_natural(builder, key, SPF_ARG_REAL, __builtin_bswap64(bits));
}

void spf_args_add_name(spf_args_builder *builder, spf_name key, spf_arg_type type, spf_name value)
{
    spf_args_add_natural(builder, key, type, value);
}

static inline char *put_length_and_traits(char *at, size_t length, unsigned traits)
{
    at = spf_put_varint(at, length);
    *at = (char)traits;
    return at + 1;
}

static void add_inline(spf_args_builder *builder, spf_name key, spf_arg_type type, spf_text value,
                       unsigned traits)
{
    char *at = start_arg(builder, key, type | IS_INLINE, value.length);
    if (at)
        spf_buffer_advance(&builder->pending,
                           spf_put_text(put_length_and_traits(at, value.length, traits), value));
}

void spf_args_add_text(spf_args_builder *builder, spf_name key, spf_arg_type type, spf_text value)
{
    unsigned traits = type == SPF_ARG_BYTES ? 0 : spf_traits_of(value);
    if (!(traits & SPF_HAS_NON_ASCII) || spf_utf8_valid_length(value) == value.length) {
        add_inline(builder, key, type, value, traits);
        return;
    }
    char *repaired = reallocarray(NULL, value.length, 3);
    if (repaired)
        add_inline(builder, key, type, (spf_text){repaired, spf_utf8_repair(value, repaired)},
                   traits);
    else
        builder->pending.failed = true;
    free(repaired);
}

void spf_args_add_value(spf_args_builder *builder, spf_name key, spf_value value)
{
    if (value.type == SPF_VALUE_INTEGER)
        spf_args_add_int(builder, key, value.integer);
    else if (value.type == SPF_VALUE_REAL)
        spf_args_add_real(builder, key, value.real);
    else if (value.type == SPF_VALUE_TEXT)
        spf_args_add_text(builder, key, SPF_ARG_STRING,
                          value.text.length ? value.text : SPF_TEXT(""));
    else
        spf_args_add_natural(builder, key, SPF_ARG_NULL, 0);
}

static spf_args keep(spf_args_builder *builder, spf_text packed)
{
    char *list = packed.length ? spf_arena_take(&builder->arena, packed.length + 1) : NULL;
    if (list)
        *spf_put_text(list, packed) = '\0';
    return (spf_args)list;
}

static inline spf_text take_pending(spf_args_builder *builder)
{
    spf_text packed = spf_buffer_text(&builder->pending);
    spf_args_discard(builder);
    if (builder->pending.failed)
        spf_store_fail_memory(builder->arena.store);
    return packed;
}

spf_args spf_args_finish(spf_args_builder *builder)
{
    return keep(builder, take_pending(builder));
}

spf_args spf_args_finish_after_bytes(spf_args_builder *builder, spf_name key, spf_text bytes)
{
    size_t rest_length = builder->pending.length;
    char *head = start_arg(builder, key, SPF_ARG_BYTES | IS_INLINE, 0);
    if (head)
        spf_buffer_advance(&builder->pending, put_length_and_traits(head, bytes.length, 0));
    spf_text packed = take_pending(builder);
    char *list = spf_arena_take(&builder->arena, packed.length + bytes.length + 1);
    if (list) {
        char *rest = spf_put_text(spf_put_text(list, spf_text_after(packed, rest_length)), bytes);
        *spf_put_text(rest, (spf_text){packed.data, rest_length}) = '\0';
    }
    return builder->pending.failed ? NULL : (spf_args)list;
}

/* Leaves the value as it is packed. */
static inline bool take_packed(const char **at, spf_arg *arg)
{
    if (!*at || !**at)
        return false;
    unsigned type = (uint8_t) * (*at)++;
    *arg = (spf_arg){.type = type & ~(unsigned)IS_INLINE, .key = (spf_name)spf_take_varint(at)};
    arg->natural = spf_take_varint(at);
    if (type & IS_INLINE) {
        arg->traits = (uint8_t) * *at;
        arg->text = (spf_text){*at + 1, arg->natural};
        *at = spf_text_end(arg->text);
    }
    return true;
}

bool spf_args_next(spf_args *list, const spf_pool *strings, spf_arg *arg)
{
    const char *at = (const char *)*list;
    if (!take_packed(&at, arg))
        return false;
    *list = (spf_args)at;
    if (arg->type == SPF_ARG_INT) {
        arg->natural = arg->natural >> 1 ^ (0 - (arg->natural & 1));
    } else if (arg->type == SPF_ARG_REAL) {
        arg->natural = __builtin_bswap64(arg->natural);
    } else if (arg->type >= SPF_ARG_STRING && !arg->text.data) {
        const spf_string *string = spf_pool_get(strings, (spf_name)arg->natural);
        arg->name = string->id;
        arg->text = spf_string_text(string);
        arg->traits = string->traits;
    }
    return true;
}

bool spf_args_find(spf_args list, const spf_pool *strings, spf_name key, spf_arg *arg)
{
    while (spf_args_next(&list, strings, arg))
        if (arg->key == key)
            return true;
    return false;
}

spf_args spf_args_copy(spf_args_builder *builder, spf_args list)
{
    const char *end = (const char *)list;
    for (spf_arg arg; take_packed(&end, &arg);)
        continue;
    return list ? keep(builder, spf_text_between((const char *)list, end)) : NULL;
}

spf_args spf_args_join(spf_args_builder *builder, spf_args earlier, spf_args later)
{
    if (!earlier || !later)
        return earlier ? earlier : later;
    spf_map replaced = {0};
    spf_arg arg;
    const char *later_end = (const char *)later;
    while (take_packed(&later_end, &arg))
        builder->pending.failed |= !spf_map_set(&replaced, arg.key, 0, true);

    const char *at = (const char *)earlier;
    for (const char *start = at; take_packed(&at, &arg); start = at)
        if (!spf_map_get(&replaced, arg.key, 0))
            spf_buffer_add(&builder->pending, spf_text_between(start, at));
    spf_buffer_add(&builder->pending, spf_text_between((const char *)later, later_end));
    spf_map_free(&replaced);
    return spf_args_finish(builder);
}
