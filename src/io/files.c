#include "io/files.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/sized.h"
#include "base/utf8.h"
#include "io/text_file.h"

#define LIST_MEMORY ((uint64_t)8 << 20)

typedef struct listing {
    const spf_files_options *options;
    const struct stat *avoided;
    spf_files *files;
    spf_buffer path; /* followed by a NUL */
    spf_listed next;
} listing;

/* NULL on failure, which the store notes. */
static const char *keep(spf_files *files, spf_text text)
{
    char *kept = spf_arena_take(&files->names, text.length + 1);
    if (kept)
        *spf_put_text(kept, text) = '\0';
    return kept;
}

static const char *keep_as_utf8(spf_files *files, spf_text text)
{
    spf_buffer shown = {0};
    for (size_t good; (good = spf_utf8_valid_length(text)) < text.length;) {
        spf_buffer_printf(&shown, "%.*s\\x%02X", (int)good, text.data, (uint8_t)text.data[good]);
        text = spf_text_after(text, good + 1);
    }
    spf_buffer_add(&shown, text);
    if (shown.failed)
        spf_store_fail_memory(files->names.store);
    const char *kept = keep(files, spf_buffer_text(&shown));
    spf_buffer_free(&shown);
    return kept;
}

static spf_status set_path(listing *self, size_t kept_length, spf_text tail, spf_error *error)
{
    self->path.length = kept_length;
    spf_buffer_add(&self->path, tail);
    if (self->path.failed)
        return spf_fail_memory(error);
    self->path.data[self->path.length] = '\0';
    return SPF_OK;
}

/* `facts` is NULL unless it is a plain file. */
static spf_status add_file(listing *self, const struct stat *facts, spf_error *error)
{
    spf_text path = spf_buffer_text(&self->path);
    spf_listed entry = self->next;
    entry.file.path = entry.file.label = keep(self->files, path);
    if (spf_utf8_valid_length(path) < path.length)
        entry.file.label = keep_as_utf8(self->files, path);
    if (facts) {
        entry.file.bytes = (uint64_t)facts->st_size;
        entry.device = facts->st_dev;
        entry.inode = facts->st_ino;
    }
    spf_listed *added = SPF_APPEND(spf_listed, &self->files->entries);
    if (added)
        *added = entry;
    return spf_store_status(self->files->names.store, error);
}

static spf_status leave_out(const listing *self, const char *reason)
{
    spf_error note;
    spf_set_error(&note, SPF_OK, "%s %s; it is left out", self->path.data, reason);
    if (self->options->warn)
        self->options->warn(self->options->context, note.message);
    return SPF_OK;
}

static spf_status add_folder(listing *self, spf_error *error);

static spf_status add_entry(listing *self, spf_error *error)
{
    struct stat facts;
    if (lstat(self->path.data, &facts) != 0)
        return add_file(self, NULL, error);
    bool is_link = S_ISLNK(facts.st_mode);
    if (is_link && stat(self->path.data, &facts) != 0)
        return add_file(self, NULL, error);
    if (S_ISREG(facts.st_mode))
        return add_file(self, &facts, error);
    if (!S_ISDIR(facts.st_mode) || self->options->is_shallow)
        return leave_out(self, "is not a plain file");
    if (is_link)
        return leave_out(self, "is a link to a folder");
    const struct stat *avoided = self->avoided;
    if (avoided && avoided->st_dev == facts.st_dev && avoided->st_ino == facts.st_ino)
        return leave_out(self, "is where the outputs go");
    return add_folder(self, error);
}

/* A folder's names, packed: scandir takes three times the memory. */
typedef struct names {
    spf_buffer text;
    SPF_ARRAY(uint32_t) starts;
} names;

static int compare_names(const void *left, const void *right, void *text)
{
    return strverscmp((char *)text + *(const uint32_t *)left,
                      (char *)text + *(const uint32_t *)right);
}

/* It closes the folder. */
static spf_status read_names(DIR *folder, const char *path, names *found, spf_error *error)
{
    const struct dirent *entry;
    for (errno = 0; !found->text.failed && (entry = readdir(folder)); errno = 0) {
        if (entry->d_name[0] == '.')
            continue;
        found->text.failed |= found->text.length > UINT32_MAX ||
                              !SPF_PUSH(found->starts, (uint32_t)found->text.length);
        spf_buffer_add(&found->text, (spf_text){entry->d_name, strlen(entry->d_name) + 1});
    }
    spf_status status = errno ? spf_fail_system(error, path) : SPF_OK;
    closedir(folder);
    if (found->text.failed)
        return spf_fail_memory(error);
    if (found->starts.count)
        qsort_r(found->starts.items, found->starts.count, sizeof(uint32_t), compare_names,
                found->text.data);
    return status;
}

static spf_status add_folder(listing *self, spf_error *error)
{
    DIR *folder = opendir(self->path.data);
    if (!folder)
        return errno == ENOMEM ? spf_fail_memory(error) : add_file(self, NULL, error);
    names found = {0};
    spf_status status = read_names(folder, self->path.data, &found, error);
    if (!spf_ends_with(spf_buffer_text(&self->path), SPF_TEXT("/")))
        spf_buffer_add_char(&self->path, '/');
    size_t length = self->path.length;
    if (!self->next.file.is_from_folder)
        self->next.root_length = length;
    self->next.file.is_from_folder = true;
    for (size_t i = 0; status == SPF_OK && i < found.starts.count; i++) {
        status =
            set_path(self, length, spf_text_of(found.text.data + found.starts.items[i]), error);
        if (status == SPF_OK)
            status = add_entry(self, error);
    }
    spf_buffer_free(&found.text);
    SPF_FREE(found.starts);
    return status;
}

static spf_status add_named(listing *self, spf_text path, spf_error *error)
{
    SPF_TRY(set_path(self, 0, path, error));
    const char *slash = strrchr(self->path.data, '/');
    self->next.root_length = slash ? (size_t)(slash + 1 - self->path.data) : 0;
    self->next.file.is_from_folder = false;
    struct stat facts;
    bool is_piped = spf_text_equals(path, SPF_TEXT("-"));
    if ((is_piped ? fstat(STDIN_FILENO, &facts) : stat(self->path.data, &facts)) != 0)
        return add_file(self, NULL, error);
    if (is_piped || !S_ISDIR(facts.st_mode))
        return add_file(self, S_ISREG(facts.st_mode) ? &facts : NULL, error);
    size_t before = spf_files_count(self->files);
    SPF_TRY(add_folder(self, error));
    if (spf_files_count(self->files) > before || self->options->is_shallow)
        return SPF_OK;
    SPF_TRY(set_path(self, 0, path, error));
    return leave_out(self, "holds no file");
}

typedef struct list_reader {
    spf_status (*take)(void *context, spf_text name, spf_error *error);
    void *context;
} list_reader;

static char ending_of_names(spf_text head)
{
    head.length = SPF_MIN(head.length, PATH_MAX + 1);
    if (memchr(head.data, '\0', head.length))
        return '\0';
    return spf_line_ending(head);
}

static spf_status split_list(void *context, spf_input *input, spf_error *error)
{
    const list_reader *reader = context;
    spf_text rest = spf_input_peek(input, PATH_MAX + 1);
    char end = ending_of_names(rest);
    for (; rest.length; rest = spf_input_peek(input, PATH_MAX + 1)) {
        size_t length = rest.length;
        spf_text name = spf_take_until(&rest, end);
        if (memchr(name.data, '\0', name.length))
            return SPF_FAIL(error, SPF_ERR_FORMAT, "%s: not a list of paths, one a line",
                            spf_input_name(input));
        while (end && spf_ends_with(name, SPF_TEXT("\r")))
            name.length--;
        if (name.length >= PATH_MAX)
            return SPF_FAIL(error, SPF_ERR_FORMAT,
                            "%s: not a list of paths, one a line, of up to %d bytes each",
                            spf_input_name(input), PATH_MAX - 1);
        if (end ? spf_trim(name).length : name.length)
            SPF_TRY(reader->take(reader->context, name, error));
        spf_input_skip(input, length - rest.length);
    }
    return spf_input_pass_on_ending(input, error);
}

static spf_status read_list(const char *path, list_reader reader, spf_error *error)
{
    spf_input *input;
    SPF_TRY(spf_input_open(path, &input, error));
    /* Short names that end in NULs look like UTF-16, so only a byte order mark is believed. */
    spf_text head = spf_input_peek(input, 1);
    spf_status status = head.length && (uint8_t)head.data[0] >= 0xEF
                            ? spf_read_text(input, "a list of paths", split_list, &reader, error)
                            : split_list(&reader, input, error);
    spf_input_close(input);
    return status;
}

/* Without the spaces or quotes that editors and "Copy as path" put around it. */
static spf_text tidied(spf_text path)
{
    path = spf_trim(path);
    bool is_quoted = path.length > 2 && path.data[0] == '"' && spf_ends_with(path, SPF_TEXT("\""));
    return is_quoted ? (spf_text){path.data + 1, path.length - 2} : path;
}

/* In a list, "-" is a file's name. */
static spf_status add_from_list(void *context, spf_text path, spf_error *error)
{
    listing *self = context;
    if (tidied(path).length < path.length) {
        SPF_TRY(set_path(self, 0, path, error));
        path = access(self->path.data, F_OK) == 0 ? path : tidied(path);
    }
    return add_named(self, spf_text_equals(path, SPF_TEXT("-")) ? SPF_TEXT("./-") : path, error);
}

static spf_status add_all(listing *self, spf_error *error)
{
    const spf_files_options *options = self->options;
    for (size_t *i = &self->next.file.argument; *i < options->path_count; ++*i)
        SPF_TRY(add_named(self, spf_text_of(options->paths[*i]), error));
    return options->list ? read_list(options->list, (list_reader){add_from_list, self}, error)
                         : SPF_OK;
}

spf_status spf_files_find(const spf_files_options *options, const struct stat *avoided,
                          spf_files **files, spf_error *error)
{
    listing self = {options, avoided, .files = calloc(1, sizeof *self.files)};
    if (self.files)
        self.files->entries.store = self.files->names.store = spf_store_create(LIST_MEMORY);
    spf_status status =
        self.files && self.files->names.store ? add_all(&self, error) : spf_fail_memory(error);
    spf_buffer_free(&self.path);
    if (status == SPF_OK)
        *files = self.files;
    else
        spf_files_free(self.files);
    return status;
}

typedef struct labelling {
    spf_files *files;
    size_t count;
} labelling;

static spf_status set_label(void *context, spf_text label, spf_error *error)
{
    labelling *self = context;
    if (self->count < spf_files_count(self->files))
        spf_listed_at(self->files, self->count)->file.label = keep_as_utf8(self->files, label);
    self->count++;
    return spf_store_status(self->files->names.store, error);
}

spf_status spf_files_label(spf_files *files, const char *list, spf_error *error)
{
    if (!list)
        return SPF_OK;
    labelling self = {files, 0};
    SPF_TRY(read_list(list, (list_reader){set_label, &self}, error));
    if (self.count != spf_files_count(files))
        return SPF_FAIL(error, SPF_ERR_USAGE, "%s: %zu labels for %zu files", list, self.count,
                        spf_files_count(files));
    return SPF_OK;
}

spf_status spf_files_list(const spf_files_options *options, spf_files **files, spf_error *error)
{
    spf_files_options own;
    SPF_TRY(SPF_ADOPT(&own, options, error));
    spf_files *found;
    SPF_TRY(spf_files_find(&own, NULL, &found, error));
    spf_status status = spf_files_label(found, own.labels, error);
    if (status == SPF_OK)
        *files = found;
    else
        spf_files_free(found);
    return status;
}

void spf_files_free(spf_files *files)
{
    if (!files)
        return;
    spf_rows_free(&files->entries);
    spf_store_destroy(files->names.store);
    free(files);
}

size_t spf_files_count(const spf_files *files)
{
    return files->entries.count;
}

spf_file spf_files_at(const spf_files *files, size_t index)
{
    return spf_listed_at(files, index)->file;
}
