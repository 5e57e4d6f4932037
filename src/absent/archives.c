#include "absent/absent.h"
#include "io/archive.h"

spf_status spf_archive_open(spf_input *outer, spf_archive **archive, spf_error *error)
{
    *archive = NULL;
    return spf_fail_absent(error, spf_input_name(outer), "zip and tar archives", "ARCHIVES");
}

void spf_archive_close(spf_archive *archive)
{
    (void)archive;
}

spf_status spf_archive_next(spf_archive *archive, const char **name, spf_byte_source *bytes,
                            spf_error *error)
{
    (void)archive, (void)bytes, (void)error;
    *name = NULL;
    return SPF_OK;
}
