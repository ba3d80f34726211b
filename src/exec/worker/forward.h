/* The analysis of a query for a cluster, which checks the rest for itself. */
#pragma once

#include "base/viewer.h"
#include "exec/protocol.h"
#include "exec/worker/survey.h"

/* Whether it reads SYS views alone, or only asks after its own session, and so stays here. */
bool forward_is_needless(const AnalyzeRequest *request);

/* Its scans are the tables of ours that the query names. */
JobReply *forward_analyze(Store *store, Survey *survey, const AnalyzeRequest *request,
                          GError **error);
