/* A query's last stage. A process runs task->analysis, and leaves task->reply. */
#pragma once

#include "server/run/stages.h"

extern const Stage execute_stage[];
