/* What libFuzzer calls. SPANFOLD_FUZZ_TARGET names the target. */
#include <stdio.h>
#include <sys/prctl.h>

#include "fuzz/engine/mutate.h"
#include "fuzz/harness.h"

static const fuzz_target *target;

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed);

// NOLINTNEXTLINE(readability-non-const-parameter): libFuzzer sets its type
int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    /* Clearing a huge page takes longer than a whole execution. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    const char *name = getenv("SPANFOLD_FUZZ_TARGET");
    for (size_t i = 0; (target = fuzz_target_at(i)); i++)
        if (name && strcmp(name, target->name) == 0)
            return 0;
    for (size_t i = 0; (target = fuzz_target_at(i)); i++)
        puts(target->name);
    exit(name != NULL);
}

static fuzz_input input_of(const uint8_t *data, size_t size)
{
    return fuzz_split((spf_text){(const char *)data, size});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target->run(input_of(data, size));
    return 0;
}

static mutation start(size_t room, unsigned seed)
{
    return (mutation){.random = seed,
                      .room = room - SPF_MIN(room, FUZZ_TRAILER_SIZE),
                      .is_protobuf = strcmp(target->name, "perfetto") == 0};
}

/* Returns the size, or 0 if it does not fit. */
static size_t finish(mutation *self, uint64_t choices, uint8_t *out, size_t room)
{
    spf_buffer_add(&self->out, SPF_TEXT(FUZZ_MARK));
    spf_buffer_add(&self->out, (spf_text){(const char *)&choices, sizeof choices});
    size_t size = self->out.length <= room ? self->out.length : 0;
    memcpy(out, self->out.data, size);
    spf_buffer_free(&self->out);
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    fuzz_input input = input_of(data, size);
    mutation self = start(room, seed);
    if (random_below(&self.random, 8) == 0) {
        input.choices = random_next(&self.random);
        spf_buffer_add(&self.out, input.bytes);
    } else {
        mutate(&self, input.bytes);
    }
    return finish(&self, input.choices, data, room);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t room, unsigned seed)
{
    fuzz_input input = input_of(first, first_size);
    mutation self = start(room, seed);
    cross(&self, input.bytes, input_of(second, second_size).bytes);
    return finish(&self, input.choices, out, room);
}
