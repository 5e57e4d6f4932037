/* Welch's t-test: whether two means differ, without assuming that their variances are equal. */
#ifndef SPF_ANALYZERS_DIFF_WELCH_H
#define SPF_ANALYZERS_DIFF_WELCH_H

typedef struct spf_welch_sample {
    double count;
    double variance; /* of the sample, so divided by count - 1 */
} spf_welch_sample;

/* The chance that Student's t is further from 0 than `t`, on either side. */
double spf_t_tails(double t, double freedom);

/* Two-sided. NaN with under two values a side. With no variance at all, it is 0 or 1. */
double spf_welch_p_value(double difference, spf_welch_sample a, spf_welch_sample b);

#endif
