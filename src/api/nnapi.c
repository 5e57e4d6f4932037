#include "api/target.h"
#include "writers/nnapi/report.h"

spf_status spf_write_nnapi(spf_target *target, const spf_nnapi *nnapi, spf_nnapi_style style,
                           spf_error *error)
{
    target->takes_no_warning = style.json;
    return spf_nn_write_report(target->output, nnapi, style, error);
}
