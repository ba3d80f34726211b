/* A query's first stage. The memo or an analyzer translates task->errand into task->reply. */
#pragma once

#include "server/statement/stages.h"

extern const Stage analyze_stage[];
