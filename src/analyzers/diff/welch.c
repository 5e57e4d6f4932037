#include "analyzers/diff/welch.h"

#include <math.h>

enum {
    MAX_TERMS = 10000,
};

static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

static double away_from_zero(double x)
{
    return fabs(x) < 1e-300 ? 1e-300 : x;
}

static double fraction_term(int index, double a, double b, double x)
{
    double m = floor(index / 2.0);
    double above = index % 2 ? -(a + m) * (a + b + m) : m * (b - m);
    return above * x / ((a + index - 1) * (a + index));
}

/*
 * The regularised incomplete beta function, as a continued fraction that Lentz's method evaluates.
 * `rest` is 1 - x, which the caller can work out without cancellation.
 */
static double incomplete_beta(double a, double b, double x, double rest)
{
    double fraction = 1;
    double upper = 1;
    double lower = 0;
    for (int index = 1; index < MAX_TERMS; index++) {
        double term = fraction_term(index, a, b, x);
        upper = away_from_zero(1 + term / upper);
        lower = 1 / away_from_zero(1 + term * lower);
        fraction *= upper * lower;
        if (fabs(upper * lower - 1) < 1e-15)
            break;
    }
    double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
    return exp(a * log(x) + b * log(rest) - log_beta) / (a * fraction);
}

double spf_t_tails(double t, double freedom)
{
    double a = freedom / 2;
    double b = 0.5;
    double x = freedom / (freedom + t * t);
    double rest = t * t / (freedom + t * t);
    /* The fraction converges quickly only below this point, so above it we mirror it. */
    if (x < (a + 1) / (a + b + 2))
        return incomplete_beta(a, b, x, rest);
    return 1 - incomplete_beta(b, a, rest, x);
}

double spf_welch_p_value(double difference, spf_welch_sample a, spf_welch_sample b)
{
    if (a.count < 2 || b.count < 2 || isnan(difference))
        return NAN;
    double error_a = a.variance / a.count;
    double error_b = b.variance / b.count;
    double error = error_a + error_b;
    if (error == 0)
        return difference == 0;
    double freedom =
        error * error / (error_a * error_a / (a.count - 1) + error_b * error_b / (b.count - 1));
    return spf_t_tails(difference / sqrt(error), freedom);
}
