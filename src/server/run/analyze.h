/* A query's first stage. The memo or an analyzer turns task->errand into task->analysis. */
#pragma once

#include "server/run/stages.h"

extern const Stage analyze_stage[];
