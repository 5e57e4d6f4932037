#ifndef SPF_IO_FILES_H
#define SPF_IO_FILES_H

#include <sys/stat.h>

#include "base/rows.h"
#include "spanfold/files.h"

typedef struct spf_listed {
    spf_file file;
    size_t root_length; /* of the folder that was named, or that holds the file, with its slash */
    dev_t device;
    ino_t inode; /* 0 unless it is a plain file */
} spf_listed;

struct spf_files {
    spf_arena names;
    spf_rows entries;
};

static inline spf_listed *spf_listed_at(const spf_files *files, size_t index)
{
    return SPF_ROW(spf_listed, &files->entries, index);
}

/* Lists all but the labels. `avoided` is NULL, or a folder that is entered only if it is named. */
spf_status spf_files_find(const spf_files_options *options, const struct stat *avoided,
                          spf_files **files, spf_error *error);

/* `list` may be NULL. */
spf_status spf_files_label(spf_files *files, const char *list, spf_error *error);

#endif
