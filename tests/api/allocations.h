/* Watches what our code takes from the system, through the linker's --wrap, and refuses some. */
#ifndef TESTS_API_ALLOCATIONS_H
#define TESTS_API_ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>

/* From now, what is taken is noted until it is given back. */
void watch_allocations(void);

/* Refuses the nth request from now, counted from 1, and maybe all after it. */
void refuse_allocation(size_t nth, bool and_the_rest);

/* Whether one was refused. */
bool stop_refusing(void);

/* How many blocks, mappings and file descriptors were not given back. */
size_t stop_watching(void);

#endif
