/* Stages that turn a statement's `moments`, which are expressions, into Findings.moments_ms. */
#pragma once

#include "server/run/stages.h"

/* Quoted times need no query. Others, such as now() - INTERVAL 5 DAYS, take one. */
void moment_ask(Task *task, Errand *errand);
bool moment_take(Task *task, GError **error);
