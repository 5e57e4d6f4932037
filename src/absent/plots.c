#include "absent/absent.h"
#include "spanfold/plot.h"

static spf_status fail(spf_error *error)
{
    return spf_fail_absent(error, "plot", "plots", "PLOTS");
}

spf_status spf_plot_create(const spf_plot_options *options, spf_plot **plot, spf_error *error)
{
    (void)options, (void)plot;
    return fail(error);
}

void spf_plot_free(spf_plot *plot)
{
    (void)plot;
}

unsigned spf_plot_needs(const spf_plot *plot)
{
    (void)plot;
    return 0;
}

spf_status spf_plot_add(spf_plot *plot, const char *name, spf_trace *trace, spf_plot_added *added,
                        spf_error *error)
{
    (void)plot, (void)name, (void)trace, (void)added;
    return fail(error);
}

spf_status spf_write_plot(spf_target *target, spf_plot *plot, spf_error *error)
{
    (void)target, (void)plot;
    return fail(error);
}
