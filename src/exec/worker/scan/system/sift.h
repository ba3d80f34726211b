/* Turns the filters of a scan of a SYS view into what the server can test, and seek by. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/duck.h"
#include "table/sieve.h"

/* It passes every row that the filters do. One that it cannot use is left to the engine. */
Sieve *sift_filters(Duck *duck, const ScanSpec *scan);

/* Narrows it to the rows whose local time may be as late as that of one from `instant` on. */
void sift_from(Sieve *sieve, guint column, int64_t instant);
