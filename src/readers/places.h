#ifndef SPF_READERS_PLACES_H
#define SPF_READERS_PLACES_H

#include "readers/reader.h"

/*
 * For text whose reader counts bytes, from `start` in the input, and no lines. Once it is done, and
 * if the input is a plain file, this reads that again to give each warning its line.
 */
void spf_add_line_numbers(const spf_reading *reading, uint64_t start);

#endif
