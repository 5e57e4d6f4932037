/* A file that a person wrote or a spreadsheet saved, such as rules or marks. */
#ifndef SPF_IO_TEXT_FILE_H
#define SPF_IO_TEXT_FILE_H

#include "base/csv.h"
#include "io/input.h"

typedef spf_status spf_text_reader(void *context, spf_input *input, spf_error *error);

/*
 * Gives `read` the file as UTF-8, without compression. Damage is an error, and so is an archive,
 * with a message that names `what` was expected.
 */
spf_status spf_read_text_file(const char *path, const char *what, spf_text_reader *read,
                              void *context, spf_error *error);
spf_status spf_read_text(spf_input *input, const char *what, spf_text_reader *read, void *context,
                         spf_error *error);

/* Consumes the next row, which lasts until the input is next used. */
spf_status spf_read_csv_row(spf_input *input, spf_csv *csv, bool *has_row, spf_error *error);

/* LF, unless the text has only CRs. */
static inline char spf_line_ending(spf_text head)
{
    return !memchr(head.data, '\n', head.length) && memchr(head.data, '\r', head.length) ? '\r'
                                                                                         : '\n';
}

#endif
