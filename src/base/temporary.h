#ifndef SPF_BASE_TEMPORARY_H
#define SPF_BASE_TEMPORARY_H

/* TMPDIR, or else /tmp, or /var/tmp where that is in memory. */
const char *spf_temporary_folder(void);

/* It has no name, so no ending of the process leaves it behind. -1, with errno, on failure. */
int spf_open_temporary_file(void);

#endif
