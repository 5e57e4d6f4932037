/* Builds small trace.dat files of one CPU, in either version and byte order. */
#ifndef TESTS_READERS_TRACEDAT_FILES_H
#define TESTS_READERS_TRACEDAT_FILES_H

#include "support/support.h"

typedef struct dat_form {
    int version;
    bool is_big_endian;
    bool has_gpuvis_option;
    bool counts_ticks;   /* in version 7, where each buffer names its clock */
    unsigned more_pages; /* of the instance, each with another softirq, 1000 ns after the last */
} dat_form;

/*
 * Task 7, "worker", with a time offset of 5000 ns. The main buffer has a system call, a marker, a
 * function graph, a stack trace and a raw event; an instance has a softirq, after 3 lost events.
 */
const char *write_dat(const char *name, dat_form wanted);

#endif
