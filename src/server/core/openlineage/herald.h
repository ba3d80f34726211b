/* Sends OpenLineage events in order, on a thread of its own. No call waits for the receiver. */
#pragma once

#include <jansson.h>

#include "base/needle.h"
#include "server/core/openlineage/receiver.h"

typedef struct Herald Herald;

typedef struct {
    int64_t sent;
    int64_t dropped;
    int64_t failures; /* attempts */
    int64_t queued;
} HeraldCounts;

Herald *herald_new(void);

/* Events that still wait are dropped. */
void herald_free(Herald *herald);

/* Events that wait go to the new receiver, and with NULL are dropped. */
void herald_configure(Herald *herald, Receiver *receiver);

/* The rest is for any thread. */

bool herald_is_wanted(Herald *herald);

/* Queues what run_event_facts gave, or drops it if the queue is full. */
void herald_send(Herald *herald, const json_t *facts);

/* Drops the waiting events that have a value, and counts them. It searches the whole queue. */
int64_t herald_scrub(Herald *herald, Needle *needle);

HeraldCounts herald_counts(Herald *herald);
