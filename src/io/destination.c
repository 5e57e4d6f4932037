#include "io/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "base/temporary.h"

enum {
    MAX_LINKS = 40,
    PIPE_SIZE = 1024 * 1024,
    LARGEST_RESERVATION = 16 * 1024 * 1024,
    NEW_FILE_MODE = 0666,
};

/* Helpers here return false with errno set. */
struct spf_destination {
    int descriptor;
    int held; /* a temporary file, in which a pipe's bytes wait for the commit; or -1 */
    bool reserves_space;
    off_t written;
    off_t reserved;
    int folder;              /* the file's; -1 when writing straight through */
    char leaf[NAME_MAX + 1]; /* the file's name in that folder */
    char temporary[32];      /* its name until then; empty while it has none */
    char name[];             /* for messages */
};

/* Moves to the folder and leaf that `path` names, starting from the present folder. */
static bool enter(spf_destination *self, char *path)
{
    char *slash = strrchr(path, '/');
    char *leaf = slash ? slash + 1 : path;
    if (*leaf == '\0' || strlen(leaf) > NAME_MAX) {
        errno = *leaf ? ENAMETOOLONG : ENOENT;
        return false;
    }
    memcpy(self->leaf, leaf, strlen(leaf) + 1);
    *leaf = '\0';
    int from = self->folder;
    self->folder =
        openat(from < 0 ? AT_FDCWD : from, slash ? path : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (from >= 0)
        close(from);
    return self->folder >= 0;
}

static bool is_on(const spf_destination *self, long file_system)
{
    struct statfs facts;
    return fstatfs(self->folder, &facts) == 0 && facts.f_type == file_system;
}

/* /dev/stdout and /dev/fd/3 lead here, and mean an open file, not its name. */
static bool is_in_proc(const spf_destination *self)
{
    return is_on(self, PROC_SUPER_MAGIC);
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool follow_links(spf_destination *self, const char *path)
{
    char next[PATH_MAX];
    if (snprintf(next, sizeof next, "%s", path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (int i = 0; i < MAX_LINKS; i++) {
        if (!enter(self, next))
            return false;
        ssize_t length = readlinkat(self->folder, self->leaf, next, sizeof next - 1);
        if (length < 0 || is_in_proc(self))
            return true;
        next[length] = '\0';
    }
    errno = ELOOP;
    return false;
}

static bool choose_temporary_name(spf_destination *self)
{
    uint64_t noise;
    if (getrandom(&noise, sizeof noise, 0) < 0)
        return false;
    snprintf(self->temporary, sizeof self->temporary, ".spanfold-%016" PRIx64, noise);
    return true;
}

/* A nameless file vanishes however the process ends. Naming it later needs /proc. */
static bool create_unseen(spf_destination *self, mode_t mode)
{
    if (access("/proc/self/fd", X_OK) == 0)
        self->descriptor = openat(self->folder, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
    if (self->descriptor < 0 && choose_temporary_name(self))
        self->descriptor =
            openat(self->folder, self->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    return self->descriptor >= 0;
}

static bool create_replacement(spf_destination *self, const struct stat *earlier)
{
    if (faccessat(self->folder, self->leaf, W_OK, AT_EACCESS) != 0 ||
        !create_unseen(self, S_IRUSR | S_IWUSR))
        return false;
    /* Only root may give a file away, and some file systems have no modes: do what can be done. */
    bool has_group = fchown(self->descriptor, earlier->st_uid, earlier->st_gid) == 0 ||
                     fchown(self->descriptor, (uid_t)-1, earlier->st_gid) == 0;
    fchmod(self->descriptor, earlier->st_mode & (has_group ? 0777 : 0707));
    return true;
}

static bool write_through(spf_destination *self, int descriptor)
{
    if (descriptor < 0)
        return false;
    if (self->folder >= 0)
        close(self->folder);
    self->folder = -1;
    self->descriptor = descriptor;
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE);
    return true;
}

static bool open_path(spf_destination *self, const char *path)
{
    struct stat earlier;
    bool exists = stat(path, &earlier) == 0;
    if (!exists && errno != ENOENT)
        return false;
    if (exists && !S_ISREG(earlier.st_mode))
        return write_through(self, open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC));
    if (!follow_links(self, path))
        return false;
    if (is_in_proc(self))
        return write_through(self, open(path, O_WRONLY | O_APPEND | O_CLOEXEC));
    self->reserves_space = is_on(self, EXT4_SUPER_MAGIC);
    return exists ? create_replacement(self, &earlier) : create_unseen(self, NEW_FILE_MODE);
}

spf_status spf_destination_open(const char *path, spf_destination **destination, spf_error *error)
{
    bool is_standard_output = strcmp(path, "-") == 0;
    const char *name = is_standard_output ? "standard output" : path;
    size_t name_size = strlen(name) + 1;
    spf_destination *self = calloc(1, sizeof *self + name_size);
    if (!self)
        return spf_fail_memory(error);
    self->descriptor = self->held = self->folder = -1;
    memcpy(self->name, name, name_size);

    if (is_standard_output ? write_through(self, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0))
                           : open_path(self, path)) {
        *destination = self;
        return SPF_OK;
    }
    spf_status status = spf_fail_system(error, name);
    spf_destination_close(self);
    return status;
}

bool spf_destination_is_terminal(const spf_destination *destination)
{
    return destination->folder < 0 && isatty(destination->descriptor);
}

/*
 * ext4 writes a quarter faster to blocks that it has already allotted, and does not stop to flush
 * them when the file replaces another. If there is no room ahead, the write itself may still fit.
 */
static void reserve_space(spf_destination *self, size_t length)
{
    off_t end = self->written + (off_t)length;
    if (self->reserves_space && end > self->reserved) {
        off_t start = self->reserved;
        self->reserved = end + SPF_MIN(self->written, LARGEST_RESERVATION);
        self->reserves_space =
            fallocate(self->descriptor, FALLOC_FL_KEEP_SIZE, start, self->reserved - start) == 0;
    }
    self->written = end;
}

static bool release_spare_space(const spf_destination *self)
{
    return self->reserved <= self->written || ftruncate(self->descriptor, self->written) == 0;
}

spf_status spf_destination_trim(spf_destination *destination, spf_error *error)
{
    return release_spare_space(destination) ? SPF_OK : spf_fail_system(error, destination->name);
}

bool spf_write_all(int descriptor, spf_text bytes)
{
    while (bytes.length > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data, bytes.length));
        if (count < 0)
            return false;
        bytes = spf_text_after(bytes, (size_t)count);
    }
    return true;
}

spf_status spf_destination_hold_back(spf_destination *destination, spf_error *error)
{
    if (destination->folder >= 0 || destination->held >= 0)
        return SPF_OK;
    destination->held = spf_open_temporary_file();
    return destination->held >= 0 ? SPF_OK : spf_fail_system(error, spf_temporary_folder());
}

static spf_status send_held(spf_destination *self, spf_error *error)
{
    char bytes[64 * 1024];
    ssize_t count;
    for (off_t at = 0; (count = pread(self->held, bytes, sizeof bytes, at)) > 0; at += count)
        if (!spf_write_all(self->descriptor, (spf_text){bytes, (size_t)count}))
            return spf_fail_system(error, self->name);
    return count == 0 ? SPF_OK : spf_fail_system(error, spf_temporary_folder());
}

spf_status spf_destination_write(spf_destination *destination, spf_text bytes, spf_error *error)
{
    if (destination->held >= 0)
        return spf_write_all(destination->held, bytes)
                   ? SPF_OK
                   : spf_fail_system(error, spf_temporary_folder());
    reserve_space(destination, bytes.length);
    return spf_write_all(destination->descriptor, bytes)
               ? SPF_OK
               : spf_fail_system(error, destination->name);
}

static bool give_temporary_name(spf_destination *self)
{
    char nameless[32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", self->descriptor);
    return choose_temporary_name(self) &&
           linkat(AT_FDCWD, nameless, self->folder, self->temporary, AT_SYMLINK_FOLLOW) == 0;
}

/* A network file system may report a full disk only now. */
static bool close_descriptor(spf_destination *self)
{
    int descriptor = self->descriptor;
    self->descriptor = -1;
    return close(descriptor) == 0;
}

static bool put_in_place(spf_destination *self)
{
    return release_spare_space(self) && (self->temporary[0] || give_temporary_name(self)) &&
           close_descriptor(self) &&
           renameat(self->folder, self->temporary, self->folder, self->leaf) == 0;
}

spf_status spf_destination_commit(spf_destination *destination, spf_error *error)
{
    if (destination->held >= 0)
        SPF_TRY(send_held(destination, error));
    bool is_done =
        destination->folder < 0 ? close_descriptor(destination) : put_in_place(destination);
    return is_done ? SPF_OK : spf_fail_system(error, destination->name);
}

void spf_destination_close(spf_destination *destination)
{
    if (!destination)
        return;
    if (destination->descriptor >= 0)
        close(destination->descriptor);
    if (destination->held >= 0)
        close(destination->held);
    if (destination->temporary[0])
        unlinkat(destination->folder, destination->temporary, 0);
    if (destination->folder >= 0)
        close(destination->folder);
    free(destination);
}
