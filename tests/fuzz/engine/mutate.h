/* Changes that keep lines, numbers and protobuf fields whole, as changing bytes seldom does. */
#ifndef TESTS_FUZZ_ENGINE_MUTATE_H
#define TESTS_FUZZ_ENGINE_MUTATE_H

#include "base/buffer.h"
#include "support/random.h"

typedef struct mutation {
    uint64_t random;
    size_t room;
    bool is_protobuf;
    spf_buffer out;
} mutation;

/* Each adds its result to `out`. */
void mutate(mutation *self, spf_text input);
void cross(mutation *self, spf_text input, spf_text donor);

#endif
