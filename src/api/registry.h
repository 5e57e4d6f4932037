/* Every reader, analyzer and writer that a job may use: those built in, then those of plugins. */
#ifndef SPF_API_REGISTRY_H
#define SPF_API_REGISTRY_H

#include "base/buffer.h"
#include "spanfold/registry.h"

typedef enum spf_part_kind {
    SPF_PART_READER,
    SPF_PART_ANALYZER,
    SPF_PART_WRITER,
} spf_part_kind;

/* What every descriptor starts with. */
typedef struct spf_part_head {
    size_t size;
    const char *name;
    const char *description;
} spf_part_head;

/* A plugin's descriptor, at this release's size. */
typedef struct spf_part {
    union {
        spf_part_head head;
        spf_reader reader;
        spf_analyzer analyzer;
        spf_writer writer;
    };
    spf_part_kind kind;
    char plugin[];
} spf_part;

struct spf_registry {
    SPF_ARRAY(spf_part *) parts;
    SPF_ARRAY(void *) handles; /* from dlopen */
};

/* NULL past the last. `plugin`, unless it is NULL, gets the plugin's name, or NULL if built in. */
const void *spf_registry_part(const spf_registry *registry, spf_part_kind kind, size_t index,
                              const char **plugin);

static inline const spf_reader *spf_registry_reader(const spf_registry *registry, size_t index)
{
    return spf_registry_part(registry, SPF_PART_READER, index, NULL);
}

static inline const spf_writer *spf_registry_writer(const spf_registry *registry, size_t index)
{
    return spf_registry_part(registry, SPF_PART_WRITER, index, NULL);
}

#endif
