/* A profile's opening sentence: the main cause of its query's time, and what would help. */
#pragma once

#include "base/json.h"

/* A new {cause, text}, from a profile that has its parts and ills. */
json_t *verdict_of(const json_t *profile);
