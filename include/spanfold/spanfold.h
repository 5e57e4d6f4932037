/* Loading, analysing and writing captures. */
#ifndef SPANFOLD_SPANFOLD_H
#define SPANFOLD_SPANFOLD_H

#include "spanfold/annotate.h"
#include "spanfold/diff.h"
#include "spanfold/each.h"
#include "spanfold/error.h"
#include "spanfold/files.h"
#include "spanfold/frames.h"
#include "spanfold/nnapi.h"
#include "spanfold/output.h"
#include "spanfold/parts.h"
#include "spanfold/phases.h"
#include "spanfold/plot.h"
#include "spanfold/profile.h"
#include "spanfold/registry.h"
#include "spanfold/serve.h"
#include "spanfold/stats.h"
#include "spanfold/summary.h"
#include "spanfold/table.h"
#include "spanfold/text.h"
#include "spanfold/trace.h"

SPF_BEGIN_PUBLIC

/* Such as "1.2.0". */
const char *spf_version(void);

SPF_END_PUBLIC

#endif
