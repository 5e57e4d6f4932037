#include "base/temporary.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

const char *spf_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    if (folder && *folder)
        return folder;
    /* Many systems keep /tmp in memory, which is what these files are meant to spare. */
    struct statfs system;
    bool is_memory = statfs("/tmp", &system) == 0 && system.f_type == TMPFS_MAGIC;
    return is_memory && access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

int spf_open_temporary_file(void)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/spanfold-XXXXXX", spf_temporary_folder());
    int file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}
