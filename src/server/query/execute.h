/* A query's last stage. A process runs the translation in task->reply, and leaves its own there. */
#pragma once

#include "server/statement/stages.h"

extern const Stage execute_stage[];
