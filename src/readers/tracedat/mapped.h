#ifndef SPF_READERS_TRACEDAT_MAPPED_H
#define SPF_READERS_TRACEDAT_MAPPED_H

/* libtracecmd maps the file that it reads, and keeps much of it. This lets go of those pages. */
void spf_drop_mapped_pages(int descriptor);

#endif
