#include "base/pool.h"

#include <pthread.h>
#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/allocation.h"
#include "base/utf8.h"

#define SHARD_BITS 6
#define SHARD_COUNT (1U << SHARD_BITS)
#define PAGE_SIZE ((size_t)1 << SPF_POOL_PAGE_BITS)

typedef struct bucket {
    uint32_t hash;
    uint32_t id; /* 0 if empty */
} bucket;

typedef struct spf_pool_shard {
    _Alignas(64) pthread_mutex_t lock;
    bucket *buckets;
    size_t count;
    size_t capacity;
} shard;

static const spf_string *empty_string(void)
{
    static const union {
        spf_string string;
        char bytes[sizeof(spf_string) + 8];
    } empty = {.bytes = {0}};
    return &empty.string;
}

/* The compiler turns these into SSE2 or NEON, or else into plain code. */
typedef uint8_t sixteen_bytes __attribute__((vector_size(16)));

static inline sixteen_bytes traits_of_each(const char *at)
{
    sixteen_bytes c;
    memcpy(&c, at, sizeof c);
    return (sixteen_bytes)((((c < ' ') | (c == 0x7F)) & SPF_HAS_CONTROL) |
                           ((c == '"') & SPF_HAS_QUOTE) | ((c == '\\') & SPF_HAS_BACKSLASH) |
                           ((c == ',') & SPF_HAS_COMMA) | ((c == '|') & SPF_HAS_BAR) |
                           ((c == '<') & SPF_HAS_ANGLE) | ((c == ';') & SPF_HAS_SEMICOLON)) |
           (c & SPF_HAS_NON_ASCII);
}

unsigned spf_traits_of(spf_text text)
{
    char padded[] = "                ";
    if (text.length < sizeof(sixteen_bytes)) {
        for (size_t i = 0; i < text.length; i++)
            padded[i] = text.data[i];
        text = (spf_text){padded, sizeof(sixteen_bytes)};
    }
    const char *last = spf_text_end(text) - sizeof(sixteen_bytes);
    sixteen_bytes found = traits_of_each(last);
    for (const char *at = text.data; at < last; at += sizeof found)
        found |= traits_of_each(at);
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    uint64_t traits = halves[0] | halves[1];
    for (int shift = 32; shift >= 8; shift /= 2)
        traits |= traits >> shift;
    return traits & 0xFF;
}

/* A small pool uses little of its one page, so that does not count against the budget. */
static spf_store *store_of_page(const spf_pool *pool, size_t page)
{
    return page ? pool->store : NULL;
}

static bool publish(spf_pool *pool, uint32_t id, const spf_string *string)
{
    const spf_string **_Atomic *place = &pool->pages[id >> SPF_POOL_PAGE_BITS];
    const spf_string **page = *place;
    if (!page) {
        spf_store *store = store_of_page(pool, id >> SPF_POOL_PAGE_BITS);
        const spf_string **fresh =
            spf_store_reallocate(store, NULL, PAGE_SIZE, sizeof(spf_string *));
        if (!fresh)
            return false;
        if (atomic_compare_exchange_strong(place, &page, fresh))
            page = fresh;
        else
            spf_store_free(store, fresh);
    }
    page[id & (PAGE_SIZE - 1)] = string;
    return true;
}

spf_pool *spf_pool_create(spf_store *store, bool holds_text)
{
    spf_pool *pool = calloc(1, sizeof *pool);
    if (!pool)
        return NULL;
    pool->store = store;
    pool->holds_text = holds_text;
    pool->count = 1;
    pool->shards = aligned_alloc(_Alignof(shard), SHARD_COUNT * sizeof(shard));
    for (size_t i = 0; pool->shards && i < SHARD_COUNT; i++)
        pool->shards[i] = (shard){.lock = PTHREAD_MUTEX_INITIALIZER};
    if (!pool->shards || !publish(pool, 0, empty_string())) {
        spf_pool_destroy(pool);
        return NULL;
    }
    return pool;
}

void spf_pool_destroy(spf_pool *pool)
{
    if (!pool)
        return;
    for (size_t i = 0; pool->shards && i < SHARD_COUNT; i++)
        spf_store_free(pool->store, pool->shards[i].buckets);
    for (size_t i = 0; i <= pool->count >> SPF_POOL_PAGE_BITS; i++)
        spf_store_free(store_of_page(pool, i), pool->pages[i]);
    free(pool->shards);
    free(pool);
}

void spf_interner_start(spf_interner *interner, spf_pool *pool)
{
    interner->pool = pool;
    interner->arena.store = pool->store;
}

static bool grow(spf_store *store, shard *full)
{
    size_t capacity = full->capacity ? full->capacity * 2 : 16;
    bucket *buckets = spf_store_allocate_table(store, capacity, sizeof *buckets);
    if (!buckets)
        return false;
    for (size_t i = 0; i < full->capacity; i++) {
        spf_store_touch(store);
        if (!full->buckets[i].id)
            continue;
        size_t at = full->buckets[i].hash & (capacity - 1);
        while (buckets[at].id)
            at = (at + 1) & (capacity - 1);
        buckets[at] = full->buckets[i];
    }
    spf_store_free(store, full->buckets);
    full->buckets = buckets;
    full->capacity = capacity;
    return true;
}

static const spf_string *copy_in(spf_interner *interner, spf_text text, uint32_t hash,
                                 unsigned traits)
{
    spf_pool *pool = interner->pool;
    if (text.length > UINT32_MAX || pool->count >= UINT32_MAX - SHARD_COUNT)
        return NULL;
    size_t size = (sizeof(spf_string) + text.length + 8) & ~(size_t)7;
    spf_string *string = (void *)spf_arena_take(&interner->arena, size);
    if (!string)
        return NULL;
    *string = (spf_string){pool->count++, (uint32_t)text.length, hash, traits};
    *(char *)mempcpy(string->data, text.data, text.length) = '\0';
    return publish(pool, string->id, string) ? string : NULL;
}

static const spf_string *find_or_add_locked(spf_interner *interner, shard *home, spf_text text,
                                            uint32_t hash, unsigned traits)
{
    if (home->count * 8 >= home->capacity * 5 && !grow(interner->pool->store, home))
        return NULL;
    size_t mask = home->capacity - 1;
    size_t at = hash & mask;
    /* Writing fetches one page of the temporary file, where reading would fetch several. */
    if (spf_store_is_paging(interner->pool->store))
        __atomic_fetch_or(&home->buckets[at].id, 0, __ATOMIC_SEQ_CST);
    for (; home->buckets[at].id; at = (at + 1) & mask) {
        if (home->buckets[at].hash != hash)
            continue;
        const spf_string *known = spf_pool_get(interner->pool, home->buckets[at].id);
        if (spf_text_equals(spf_string_text(known), text))
            return known;
    }
    const spf_string *added = copy_in(interner, text, hash, traits);
    if (added) {
        home->buckets[at] = (bucket){hash, added->id};
        home->count++;
    }
    return added;
}

static uint32_t hash_of(spf_text text)
{
    return (uint32_t)XXH3_64bits(text.data, text.length);
}

static const spf_string *find_or_add(spf_interner *interner, spf_text text, uint32_t hash,
                                     unsigned traits)
{
    shard *home = &interner->pool->shards[hash >> (32 - SHARD_BITS)];
    pthread_mutex_lock(&home->lock);
    const spf_string *string = find_or_add_locked(interner, home, text, hash, traits);
    pthread_mutex_unlock(&home->lock);
    spf_store_touch(interner->pool->store);
    return string;
}

static const spf_string *find_or_add_repaired(spf_interner *interner, spf_text text,
                                              unsigned traits)
{
    char *repaired = reallocarray(NULL, text.length, 3);
    if (!repaired)
        return NULL;
    text = (spf_text){repaired, spf_utf8_repair(text, repaired)};
    const spf_string *string = find_or_add(interner, text, hash_of(text), traits);
    free(repaired);
    return string;
}

static __attribute__((noinline)) uint32_t intern_unseen(spf_interner *interner, spf_text text,
                                                        uint32_t hash)
{
    unsigned traits = interner->pool->holds_text ? spf_traits_of(text) : 0;
    bool is_bad = (traits & SPF_HAS_NON_ASCII) && spf_utf8_valid_length(text) < text.length;
    const spf_string *string = is_bad ? find_or_add_repaired(interner, text, traits)
                                      : find_or_add(interner, text, hash, traits);
    if (!string) {
        spf_store_fail_memory(interner->pool->store);
        return 0;
    }
    spf_recent_strings *set = &interner->recent[hash % SPF_INTERNER_SETS];
    *set = (spf_recent_strings){{string, set->strings[0]}, {string->hash, set->hashes[0]}};
    return string->id;
}

uint32_t spf_intern(spf_interner *interner, spf_text text)
{
    if (text.length == 0)
        return 0;
    uint32_t hash = hash_of(text);
    const spf_recent_strings *set = &interner->recent[hash % SPF_INTERNER_SETS];
    for (size_t i = 0; i < SPF_COUNT(set->strings); i++)
        if (set->hashes[i] == hash && set->strings[i] &&
            spf_text_equals(spf_string_text(set->strings[i]), text))
            return set->strings[i]->id;
    return intern_unseen(interner, text, hash);
}
