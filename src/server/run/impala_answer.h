/* What Impala says at the end of a statement, where Hive says nothing or something else. */
#pragma once

#include "server/run/task.h"

/* At its start: gives a statement that has a summary its result set. */
void impala_answer_declare(Task *task);

/* At its end. `committed` is whether it changed the catalog. */
void impala_answer_finish(Task *task, bool committed);
