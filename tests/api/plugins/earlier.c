/*
 * A plugin as an earlier release's headers would have made it: each struct is shorter than ours.
 * It includes none of ours, so it also fails if a field moves. Junk follows each struct.
 */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define JUNK .junk = {UINTPTR_MAX, UINTPTR_MAX}

typedef struct text {
    const char *data;
    size_t length;
} text;

typedef struct host {
    size_t size;
    void (*unused[6])(void);
    void (*emit_span)(void *emitter, uint32_t on, text category, text name, int64_t ts,
                      int64_t dur);
    void (*also_unused[8])(void);
    void *(*reading_emitter)(const void *reading);
} host;

typedef struct reader {
    size_t size;
    const char *name;
    const char *description;
    int (*probe)(text head);
    int (*read)(const void *reading, void *error);
    uintptr_t junk[2];
} reader;

typedef struct plugin {
    size_t size;
    uint32_t abi;
    size_t host_size;
    const reader *const *readers;
    uintptr_t junk[2];
} plugin;

static const host *calls;

static int probe(text head)
{
    return head.length >= 7 && memcmp(head.data, "EARLIER", 7) == 0 ? 100 : 0;
}

static int read_all(const void *reading, void *error)
{
    (void)error;
    calls->emit_span(calls->reading_emitter(reading), 0, (text){"", 0}, (text){"old", 3}, 5, 7);
    return 0;
}

__attribute__((visibility("default"))) const plugin *spanfold_plugin(const host *given)
{
    static const reader old = {offsetof(reader, junk), "earlier", "", probe, read_all, JUNK};
    static const reader *const readers[] = {&old, NULL};
    static const plugin self = {offsetof(plugin, junk), 1, sizeof(host), readers, JUNK};
    calls = given;
    return &self;
}
