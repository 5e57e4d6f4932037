/* Frame time statistics, from logs of the Vulkan performance layers and from Android captures. */
#ifndef SPANFOLD_FRAMES_H
#define SPANFOLD_FRAMES_H

#include "spanfold/output.h"

/* What a trace must be loaded with. Do not clip it: part of a frame would pass for a fast one. */
#define SPF_FRAMES_NEEDS (SPF_NEED_SPANS | SPF_NEED_ARGS | SPF_NEED_THREAD_NAMES)

#endif
