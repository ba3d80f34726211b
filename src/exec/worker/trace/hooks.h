/* The engine calls the hooks by itself. These are for work on its rows that is done outside it. */
#pragma once

#include "exec/worker/trace/tally.h"

G_BEGIN_DECLS

/* The rows of the engine's next statement go to an encoder of ours. */
void hooks_expect_encoder(void);

/* Where that encoder's calls are counted, once the statement has started. May be NULL. */
const Counters *hooks_encoder(void);

G_END_DECLS
