/*
 * What all of the library's headers share.
 *
 * Ownership. What a call gives through a `**` parameter, if it succeeds, is the caller's to free,
 * with the function declared beside it, which also takes NULL. Any other pointer is borrowed.
 *
 * Threads. The library has no global state, so calls on separate objects may run at once. An
 * object, with all that borrows from it, serves one thread at a time unless its header says more.
 *
 * Growth. A struct that starts with `size` gains fields only at its end. Zero it, and set `size`
 * to its sizeof; 0 stands for the struct as first released. Other structs that a caller holds
 * never change. An enum may gain values.
 */
#ifndef SPANFOLD_BASE_H
#define SPANFOLD_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* The shared library exports what is declared between these, and nothing else. */
#ifdef __cplusplus
#define SPF_BEGIN_PUBLIC                               \
    _Pragma("GCC visibility push(default)") extern "C" \
    {
#define SPF_END_PUBLIC \
    }                  \
    _Pragma("GCC visibility pop")
#else
#define SPF_BEGIN_PUBLIC _Pragma("GCC visibility push(default)")
#define SPF_END_PUBLIC _Pragma("GCC visibility pop")
#endif

/* A borrowed run of bytes, with no terminator. */
typedef struct spf_text {
    const char *data;
    size_t length;
} spf_text;

static inline spf_text spf_text_of(const char *string)
{
    spf_text text = {string, strlen(string)};
    return text;
}

/* Plugins, beside the built-in formats. See registry.h. */
typedef struct spf_registry spf_registry;

/*
 * Told now and then how many bytes have been read or written, and of how many, or 0 if that is
 * unknown. It may run on any thread, but on one at a time. False ends the job: SPF_ERR_CANCELLED.
 */
typedef struct spf_progress {
    bool (*report)(void *context, uint64_t done, uint64_t total); /* may be NULL */
    void *context;
} spf_progress;

typedef enum spf_stage {
    SPF_STAGE_READING,
    SPF_STAGE_RESOLVING, /* putting events in order, and pairing them */
    SPF_STAGE_WRITING,
} spf_stage;

/*
 * For a display. It is called as spf_progress is, with the stage's bytes so far, and with how much
 * of the stage is done: from 0 to 1, or less than 0 if that is unknown.
 */
typedef struct spf_watcher {
    void (*report)(void *context, spf_stage stage, uint64_t bytes, double share); /* may be NULL */
    void *context;
} spf_watcher;

#endif
