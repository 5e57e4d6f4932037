/* The NNAPI report, in the forms of AOSP's parse_systrace.py. */
#ifndef SPF_WRITERS_NNAPI_REPORT_H
#define SPF_WRITERS_NNAPI_REPORT_H

#include "analyzers/nnapi/analysis.h"
#include "base/sort.h"
#include "io/output.h"

spf_status spf_nn_write_report(spf_output *output, const spf_nnapi *nnapi, spf_nnapi_style style,
                               spf_error *error);

/* The layers, then their total. */
#define SPF_NN_TOTAL_ROW SPF_NN_LAYERS
#define SPF_NN_ROWS (SPF_NN_LAYERS + 1)

/* The table's columns: those of the phases, then these two. */
enum {
    SPF_NN_COMPUTE = SPF_NN_PHASES,
    SPF_NN_PERCENTAGE,
    SPF_NN_SHOWN_COLUMNS,
};

/* One run's numbers, in millionths of a millisecond or of a percent; or SPF_LEDGER_UNKNOWN. */
typedef struct spf_nn_figures {
    int64_t totals[SPF_NN_COLUMNS][SPF_NN_ROWS];
    int64_t selves[SPF_NN_COLUMNS][SPF_NN_ROWS];
    int64_t shown[SPF_NN_SHOWN_COLUMNS][SPF_NN_ROWS];
    bool has_stages;
    bool uses_cpu;
} spf_nn_figures;

typedef struct spf_nn_report {
    const spf_nnapi *nnapi;
    spf_nnapi_style style;
    bool has_several_clients;
    /* For the detail: node indexes by run, thread and time, and where each run's begin. */
    spf_keyed *order;
    size_t *run_starts;
} spf_nn_report;

void spf_nn_gather_figures(const spf_nn_report *report, size_t run, spf_nn_figures *figures);

/* A span's name as atrace writes it: "B|PID|NAME". */
void spf_nn_add_mark(spf_buffer *out, const spf_trace *trace, uint32_t process, spf_name name);

/* What a run goes by: its Overall mark. */
void spf_nn_add_heading(spf_buffer *out, const spf_nn_report *report, size_t run);

/* For the reports in text: disarms what was added from `start` on. */
void spf_nn_disarm(spf_buffer *out, size_t start);

/* With a decimal point, and at most six decimals. It needs SPF_NUMBER_ROOM. */
char *spf_nn_put_figure(char *at, int64_t millionths);

void spf_nn_add_text(spf_buffer *out, const spf_nn_report *report, size_t run);
void spf_nn_add_json(spf_buffer *out, const spf_nn_report *report, size_t run);

/* Sets `order` and `run_starts`, for the caller to free. False when memory runs out. */
bool spf_nn_prepare_detail(spf_nn_report *report);
void spf_nn_add_detail(spf_buffer *out, const spf_nn_report *report, size_t run);

#endif
