/*
 * Stores each distinct run of bytes once, and numbers them densely. Threads add at the same time,
 * so the numbers differ from run to run: nothing that a user sees may depend on their order.
 */
#ifndef SPF_BASE_POOL_H
#define SPF_BASE_POOL_H

#include <stdatomic.h>

#include "base/store.h"
#include "base/text.h"

/* Which kinds of character a string holds, so that a writer need not scan a plain one. */
enum spf_string_trait {
    SPF_HAS_CONTROL = 1 << 0,   /* below a space, or DEL */
    SPF_HAS_QUOTE = 1 << 1,     /* " */
    SPF_HAS_BACKSLASH = 1 << 2, /* \ */
    SPF_HAS_COMMA = 1 << 3,     /* , */
    SPF_HAS_BAR = 1 << 4,       /* | */
    SPF_HAS_ANGLE = 1 << 5,     /* < */
    SPF_HAS_SEMICOLON = 1 << 6, /* ; */
    SPF_HAS_NON_ASCII = 1 << 7,
};

unsigned spf_traits_of(spf_text text);

typedef struct spf_string {
    uint32_t id;
    uint32_t length;
    uint32_t hash;
    uint32_t traits;
    char data[]; /* aligned to eight bytes, and followed by a NUL */
} spf_string;

static inline spf_text spf_string_text(const spf_string *string)
{
    return (spf_text){string->data, string->length};
}

#define SPF_POOL_PAGE_BITS 18

typedef struct spf_pool {
    spf_store *store;
    struct spf_pool_shard *shards;
    bool holds_text;
    const spf_string **_Atomic pages[1 << (32 - SPF_POOL_PAGE_BITS)];
    _Atomic uint32_t count;
} spf_pool;

/* Number 0 is the empty string. A pool that holds text repairs bad UTF-8. NULL on failure. */
spf_pool *spf_pool_create(spf_store *store, bool holds_text);
void spf_pool_destroy(spf_pool *pool);

static inline const spf_string *spf_pool_get(const spf_pool *pool, uint32_t id)
{
    spf_store_touch(pool->store);
    const spf_string **page =
        atomic_load_explicit(&pool->pages[id >> SPF_POOL_PAGE_BITS], memory_order_relaxed);
    return page[id & ((1U << SPF_POOL_PAGE_BITS) - 1)];
}

/* Fetches what spf_pool_get will read, but not the string itself. */
__attribute__((always_inline)) static inline void spf_pool_prefetch(const spf_pool *pool,
                                                                    uint32_t id)
{
    __builtin_prefetch(
        &pool->pages[id >> SPF_POOL_PAGE_BITS][id & ((1U << SPF_POOL_PAGE_BITS) - 1)]);
}

#define SPF_INTERNER_SETS 2048

/* Two ways, so that a pair of busy names that collide do not keep evicting each other. */
typedef struct spf_recent_strings {
    const spf_string *strings[2];
    uint32_t hashes[2]; /* so that a miss need not fetch the strings */
} spf_recent_strings;

/* One thread's way into a pool: what it has met lately, it finds without a lock. */
typedef struct spf_interner {
    spf_pool *pool;
    spf_arena arena;
    spf_recent_strings recent[SPF_INTERNER_SETS];
} spf_interner;

/* The interner must be all zero, or have been used with the same pool. */
void spf_interner_start(spf_interner *interner, spf_pool *pool);

/* On failure, 0, with the failure noted in the store. */
uint32_t spf_intern(spf_interner *interner, spf_text text);

#endif
