/* An analyzer's work: all that can be known about a query before it waits for admission. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/duck.h"
#include "store/store.h"

bool analyze_set_up(Duck *duck, GError **error);

/* It reads no data file. */
JobReply *analyze_query(Duck *duck, Store *store, const AnalyzeRequest *request, GError **error);
