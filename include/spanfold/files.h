/* From files, folders and lists to one list of files. */
#ifndef SPANFOLD_FILES_H
#define SPANFOLD_FILES_H

#include "spanfold/error.h"

SPF_BEGIN_PUBLIC

/* Any number of threads may read it at once. A long one moves to a temporary file. */
typedef struct spf_files spf_files;

typedef struct spf_files_options {
    size_t size;
    const char *const *paths; /* files and folders, or "-" for standard input */
    size_t path_count;
    /* NULL, or a file or "-" with more of them: one a line, or each ended by a NUL. */
    const char *list;
    const char *labels; /* NULL, or such a list with a name for each file, in place of its path */
    bool is_shallow;    /* leave out the folders in a folder */
    void (*warn)(void *context, const char *message); /* of what is left out; may be NULL */
    void *context;
} spf_files_options;

/* Its strings last as long as the list. */
typedef struct spf_file {
    const char *path;
    const char *label; /* valid UTF-8: any other byte is written as \xFF is */
    uint64_t bytes;    /* 0 if unknown */
    size_t argument;   /* which of `paths` it came from; `path_count` for the list */
    bool is_from_folder;
} spf_file;

/*
 * A folder stands for its plain files and folders, by name, with run9 before run10. Hidden names
 * and links to folders are left out. A path that cannot be read is listed, and fails when used.
 */
spf_status spf_files_list(const spf_files_options *options, spf_files **files, spf_error *error);
void spf_files_free(spf_files *files);

size_t spf_files_count(const spf_files *files);
spf_file spf_files_at(const spf_files *files, size_t index);

SPF_END_PUBLIC

#endif
