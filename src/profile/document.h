/*
 * A profile: one JSON object, the same for a query that runs and one that has ended. Its *facts*
 * are what was measured and is stored. The rest is worked out each time that it is read.
 */
#pragma once

#include "base/json.h"
#include "base/viewer.h"

/*
 * Takes a profile that has `query`, `is_live`, and whatever is known of its facts, firings and
 * baseline. Removes what the viewer may not see, and then adds `parts`, `ills`, `verdict` and
 * `notes`.
 */
void profile_complete(json_t *profile, const Viewer *viewer);
