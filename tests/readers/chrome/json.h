/* Lets tests write JSON with ' for each double quote. */
#ifndef TESTS_READERS_CHROME_JSON_H
#define TESTS_READERS_CHROME_JSON_H

#include "support/support.h"

const char *json(const char *quoted);
spf_trace *load_json(const char *quoted);

/* A line each, as "NAME[ (DETAIL)] xCOUNT", of those whose names start with "json_". */
const char *dump_json_diagnostics(const spf_trace *trace);

/* A line each, as "metadata|keys {...}". */
const char *dump_attachments(const spf_trace *trace);

/* The args of one span, as JSON with ' for each double quote. */
const char *args_of_span(const spf_trace *trace, uint64_t row);

/* An instant on thread 1/2, and how it is dumped. */
#define MARK(name, ts) "{'ph':'i','name':'" name "','pid':1,'tid':2,'ts':" #ts "}"
#define MARKED(name, ts) #ts "000 0 0 d0 1/2 " name "\n"

#endif
