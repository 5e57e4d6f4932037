/* ASan takes a store's slab for one block, so it is told which bytes hold nothing. */
#ifndef SPF_BASE_POISON_H
#define SPF_BASE_POISON_H

#ifdef __SANITIZE_ADDRESS__
#define SPF_HAS_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SPF_HAS_ASAN
#endif
#endif

#ifdef SPF_HAS_ASAN
#include <sanitizer/asan_interface.h>
#define SPF_POISON(start, size) __asan_poison_memory_region(start, size)
#define SPF_UNPOISON(start, size) __asan_unpoison_memory_region(start, size)
#else
#define SPF_POISON(start, size) ((void)0)
#define SPF_UNPOISON(start, size) ((void)0)
#endif

#endif
