#include "analyzers/diff/welch.h"

#include <math.h>

#include "support/support.h"

/* The values are SciPy's, from 2 * scipy.stats.t.sf(t, freedom). */
Test(welch, gives_the_tails_of_the_t_distribution)
{
    static const double known[][3] = {
        {0, 5, 1},
        {0.1, 1, 0.9365489651388929},
        {12.706, 1, 0.05000080235813317},
        {-2.228, 10, 0.05001177181711133},
        {2.5, 3.7, 0.07182202291182675},
        {40, 8, 1.6785718879145774e-10},
        {1.96, 100000, 0.04999856319430167},
        {0.5, 30, 0.6207230048851273},
    };
    for (size_t i = 0; i < SPF_COUNT(known); i++) {
        double found = spf_t_tails(known[i][0], known[i][1]);
        cr_expect(fabs(found / known[i][2] - 1) < 1e-8, "case %zu: %.15g", i, found);
    }
}

Test(welch, needs_two_values_a_side_but_no_variance)
{
    spf_welch_sample steady = {3, 0};
    cr_expect(isnan(spf_welch_p_value(5, (spf_welch_sample){1, 0}, steady)));
    cr_expect(spf_welch_p_value(5, steady, steady) == 0);
    cr_expect(spf_welch_p_value(0, steady, steady) == 1);
}
