/* A write as an OpenLineage RunEvent. It has names and types, and no text of a statement. */
#pragma once

#include "server/core/openlineage/receiver.h"
#include "store/column_lineage.h"

/* A new object with all that the event needs. It shares the links, which must not change. */
json_t *run_event_facts(const Tracing *tracing);

/* The body of the request. */
char *run_event_compose(const json_t *facts, const Receiver *receiver);
