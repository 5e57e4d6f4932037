#include "analyzers/phases/tables.h"
#include "api/target.h"
#include "writers/table/text.h"

spf_status spf_write_phases(spf_target *target, const spf_phases *phases, bool shows_every_run,
                            spf_error *error)
{
    if (phases->nnapi)
        return spf_write_nnapi(target, phases->nnapi, (spf_nnapi_style){0}, error);
    spf_report report = {0};
    spf_status status = spf_report_phases(phases, shows_every_run, &report, error);
    if (status == SPF_OK)
        status = spf_write_text_report(&report, target->output, error);
    spf_report_free(&report);
    return status;
}
