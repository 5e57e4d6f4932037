#include "io/part_files.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define MARK ".part"

enum {
    DIGITS = 5,
    /* An output has two. The rest are left for the caller, who may be splitting other traces. */
    DESCRIPTORS_PER_PART = 8,
};

/* Where the last extension starts, or the end if there is none. */
static const char *find_extension(const char *leaf, const char *end)
{
    const char *dot = leaf < end ? memrchr(leaf + 1, '.', (size_t)(end - leaf) - 1) : NULL;
    return dot ? dot : end;
}

static void take_path_apart(spf_part_files *files, const char *path)
{
    const char *leaf = basename(path);
    const char *end = leaf + strlen(leaf);
    const char *extension = find_extension(leaf, end);
    if (strcasecmp(extension, ".gz") == 0 || strcasecmp(extension, ".zst") == 0)
        extension = find_extension(leaf, extension);
    files->folder = spf_text_between(path, leaf);
    files->stem = spf_text_between(leaf, extension);
    files->extensions = spf_text_between(extension, end);
}

const char *spf_part_name(spf_part_files *files, size_t number)
{
    files->name.length = 0;
    spf_buffer_printf(&files->name, "%.*s%.*s" MARK "%0*zu%.*s", SPF_TEXT_ARGS(files->folder),
                      SPF_TEXT_ARGS(files->stem), DIGITS, number, SPF_TEXT_ARGS(files->extensions));
    return files->name.failed ? NULL : files->name.data;
}

/* 0 if it is not the name of a part. */
static size_t number_in(const char *leaf)
{
    size_t number = 0;
    for (const char *at = leaf; (at = strstr(at, MARK));) {
        at += strlen(MARK);
        if (strspn(at, "0123456789") == DIGITS)
            number = SPF_MAX(number, (size_t)strtoul(at, NULL, 10));
    }
    return number;
}

bool spf_survey_parts(const char *folder, size_t *highest)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        size_t number = number_in(entry->d_name);
        *highest = SPF_MAX(*highest, number);
    }
    closedir(listing);
    return true;
}

static spf_status visit_earlier(spf_part_files *files, spf_part_visitor *visit, void *context,
                                spf_error *error)
{
    for (size_t number = 1; number <= files->highest_earlier; number++) {
        const char *path = spf_part_name(files, number);
        struct stat file;
        if (!path)
            return spf_fail_memory(error);
        if (lstat(path, &file) == 0)
            SPF_TRY(visit(context, path, error));
    }
    return SPF_OK;
}

spf_status spf_visit_parts(const char *path, size_t highest, spf_part_visitor *visit, void *context,
                           spf_error *error)
{
    spf_part_files files = {.highest_earlier = highest};
    take_path_apart(&files, path);
    spf_status status = visit_earlier(&files, visit, context, error);
    spf_part_files_free(&files);
    return status;
}

static spf_status survey_own_folder(spf_part_files *files, spf_error *error)
{
    spf_buffer_printf(&files->name, "%.*s.", SPF_TEXT_ARGS(files->folder));
    if (files->name.failed)
        return spf_fail_memory(error);
    return spf_survey_parts(files->name.data, &files->highest_earlier)
               ? SPF_OK
               : spf_fail_system(error, files->folder.data);
}

static spf_status check_replaceable(void *context, const char *path, spf_error *error)
{
    (void)context;
    struct stat file;
    if (lstat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return SPF_FAIL(error, SPF_ERR_USAGE, "'%s' has the name of a part, and is no plain file",
                        path);
    return access(path, W_OK) == 0 ? SPF_OK : spf_fail_system(error, path);
}

static spf_status remove_part(void *context, const char *path, spf_error *error)
{
    (void)context;
    return unlink(path) == 0 || errno == ENOENT ? SPF_OK : spf_fail_system(error, path);
}

spf_status spf_part_files_start(spf_part_files *files, const char *path,
                                const spf_part_company *company, spf_part_visitor *check,
                                void *context, spf_error *error)
{
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    *files = (spf_part_files){.most_waiting = descriptors.rlim_cur / DESCRIPTORS_PER_PART};
    take_path_apart(files, path);
    struct stat file;
    if (strcmp(path, "-") == 0 || !files->stem.length ||
        (stat(path, &file) == 0 && !S_ISREG(file.st_mode)))
        return SPF_FAIL(error, SPF_ERR_USAGE,
                        "parts are files, and need a name to be numbered after; give -o FILE");
    if (company) {
        files->highest_earlier = company->highest_earlier;
        files->most_waiting /= company->at_once;
    } else {
        SPF_TRY(survey_own_folder(files, error));
    }
    SPF_TRY(visit_earlier(files, check, context, error));
    return visit_earlier(files, check_replaceable, NULL, error);
}

spf_status spf_part_files_add(spf_part_files *files, spf_output *output, spf_error *error)
{
    if (!SPF_PUSH(files->waiting, output)) {
        spf_output_abandon(output);
        return spf_fail_memory(error);
    }
    return files->waiting.count < files->most_waiting ? SPF_OK
                                                      : spf_part_files_commit(files, error);
}

spf_status spf_part_files_commit(spf_part_files *files, spf_error *error)
{
    if (!files->has_removed_earlier)
        SPF_TRY(visit_earlier(files, remove_part, NULL, error));
    files->has_removed_earlier = true;
    for (size_t i = 0; i < files->waiting.count; i++) {
        spf_output *output = files->waiting.items[i];
        files->waiting.items[i] = NULL;
        SPF_TRY(spf_output_commit(output, error));
    }
    files->waiting.count = 0;
    return SPF_OK;
}

void spf_part_files_free(spf_part_files *files)
{
    for (size_t i = 0; i < files->waiting.count; i++)
        spf_output_abandon(files->waiting.items[i]);
    SPF_FREE(files->waiting);
    spf_buffer_free(&files->name);
}
