/* Finding and loading plugins. Loading one runs its code, so only chosen folders are searched. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/registry.h"

static const char path_variable[] = "SPANFOLD_PLUGIN_PATH";

/* The loader would map the missing part of a file that was cut short, and crash on it. */
static bool is_cut_short(int file, uint64_t size)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment;
    if (pread(file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof segment)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++)
        if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) !=
                sizeof segment ||
            segment.p_offset + segment.p_filesz > size)
            return true;
    return false;
}

/* NULL if the loader may be given it. */
static const char *fault_of_file(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    struct stat facts;
    const char *fault = NULL;
    if (fstat(file, &facts) != 0 || !S_ISREG(facts.st_mode))
        fault = "it is not a file";
    else if (is_cut_short(file, (uint64_t)facts.st_size))
        fault = "the file is cut short";
    close(file);
    return fault;
}

static bool is_loaded(const spf_registry *registry, const void *handle)
{
    for (size_t i = 0; i < registry->handles.count; i++)
        if (registry->handles.items[i] == handle)
            return true;
    return false;
}

static spf_status add_object(spf_registry *registry, const char *path, void *handle,
                             spf_error *error)
{
    void *symbol = dlsym(handle, "spanfold_plugin");
    if (!symbol)
        return SPF_FAIL(error, SPF_ERR_FORMAT, "plugin %s: it has no function spanfold_plugin",
                        path);
    if (!SPF_RESERVE(registry->handles, registry->handles.count + 1))
        return spf_fail_memory(error);
    spf_plugin_entry *entry;
    memcpy(&entry, &symbol, sizeof symbol);
    SPF_TRY(spf_registry_add(registry, path, entry, error));
    registry->handles.items[registry->handles.count++] = handle;
    return SPF_OK;
}

/* The path has a '/', so the loader searches nowhere. */
static spf_status load_file(spf_registry *registry, const char *path, spf_error *error)
{
    const char *fault = fault_of_file(path);
    void *handle = fault ? NULL : dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        fault = fault ? fault : dlerror();
        bool has_path = spf_starts_with(spf_text_of(fault), spf_text_of(path));
        return SPF_FAIL(error, SPF_ERR_FORMAT, "plugin %s%s%s", has_path ? "" : path,
                        has_path ? "" : ": ", fault);
    }
    bool is_repeat = is_loaded(registry, handle);
    spf_status status = is_repeat ? SPF_OK : add_object(registry, path, handle, error);
    if (is_repeat || status != SPF_OK)
        dlclose(handle);
    return status;
}

/*
 * The prefix is known from where this code is: in PREFIX/bin or PREFIX/lib. Anywhere else, such as
 * a build folder under /tmp, what lies beside it may be anyone's.
 */
static bool find_installed_folder(char folder[PATH_MAX])
{
    Dl_info info;
    struct link_map *object;
    if (!dladdr1(path_variable, &info, (void **)&object, RTLD_DL_LINKMAP))
        return false;
    bool is_program = !object->l_name[0];
    const char *file = is_program ? "/proc/self/exe" : object->l_name;
    char real[PATH_MAX];
    if (file[0] != '/' || !realpath(file, real))
        return false;
    spf_text prefix = spf_text_between(real, strrchr(real, '/'));
    spf_text home = is_program ? SPF_TEXT("/" SPF_PROGRAM_DIR) : SPF_TEXT("/" SPF_LIBRARY_DIR);
    if (!spf_ends_with(prefix, home))
        return false;
    prefix.length -= home.length;
    return snprintf(folder, PATH_MAX, "%.*s/%s", SPF_TEXT_ARGS(prefix), SPF_PLUGIN_DIR) < PATH_MAX;
}

typedef struct search {
    const char *rest; /* of the variable */
    bool has_ended;
    void (*warn)(void *context, const char *message);
    void *context;
    char folder[PATH_MAX];
} search;

static search start_search(void)
{
    const char *folders = secure_getenv(path_variable);
    return (search){.rest = folders ? folders : ""};
}

static void leave_out(const search *self, const spf_error *cause)
{
    if (self->warn)
        self->warn(self->context, cause->message);
}

/* An empty entry, which to a shell means the working directory, means nothing here. */
static bool next_folder(search *self)
{
    while (*(self->rest += strspn(self->rest, ":"))) {
        spf_text entry = {self->rest, strcspn(self->rest, ":")};
        self->rest += entry.length;
        if (entry.data[0] == '/' && entry.length < sizeof self->folder) {
            *spf_put_text(self->folder, entry) = '\0';
            return true;
        }
        spf_error cause;
        spf_set_error(&cause, SPF_ERR_USAGE, "%s: '%.*s' is not an absolute path", path_variable,
                      SPF_TEXT_ARGS(entry));
        leave_out(self, &cause);
    }
    bool had_ended = self->has_ended;
    self->has_ended = true;
    return !had_ended && find_installed_folder(self->folder);
}

static bool join(char path[PATH_MAX], const char *folder, const char *name, const char *extension)
{
    return snprintf(path, PATH_MAX, "%s/%s%s", folder, name, extension) < PATH_MAX;
}

static bool has_extension(const char *name)
{
    return spf_ends_with(spf_text_of(name), SPF_TEXT(".so"));
}

spf_status spf_registry_load(spf_registry *registry, const char *path, spf_error *error)
{
    if (strchr(path, '/'))
        return load_file(registry, path, error);
    char found[PATH_MAX];
    for (search self = start_search(); next_folder(&self);)
        if (join(found, self.folder, path, has_extension(path) ? "" : ".so") &&
            access(found, F_OK) == 0)
            return load_file(registry, found, error);
    return SPF_FAIL(error, SPF_ERR_USAGE,
                    "plugin %s: it is neither installed nor on %s; for a file in this folder, "
                    "give ./%s",
                    path, path_variable, path);
}

static int is_plugin_name(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && has_extension(entry->d_name);
}

/* By bytes, so that the order is the same in every locale. */
static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static spf_status load_folder(spf_registry *registry, const search *self, spf_error *error)
{
    struct dirent **entries;
    int count = scandir(self->folder, &entries, is_plugin_name, compare_names);
    if (count < 0) {
        if (errno == ENOMEM)
            return spf_fail_memory(error);
        if (errno != ENOENT) {
            spf_set_system_error(error, self->folder);
            leave_out(self, error);
        }
        return SPF_OK;
    }
    spf_status status = SPF_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        if (status != SPF_ERR_MEMORY && join(path, self->folder, entries[i]->d_name, "") &&
            (status = load_file(registry, path, error)) == SPF_ERR_FORMAT)
            leave_out(self, error);
        free(entries[i]);
    }
    free(entries);
    return status == SPF_ERR_MEMORY ? status : SPF_OK;
}

spf_status spf_registry_load_all(spf_registry *registry,
                                 void (*warn)(void *context, const char *message), void *context,
                                 spf_error *error)
{
    search self = start_search();
    self.warn = warn;
    self.context = context;
    while (next_folder(&self))
        SPF_TRY(load_folder(registry, &self, error));
    return SPF_OK;
}
