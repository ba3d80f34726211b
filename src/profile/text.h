/* A profile as SHOW PROFILE prints it. */
#pragma once

#include "base/json.h"

/* The lines, as strings with no control characters. The first is the verdict. */
GPtrArray *profile_text(const json_t *profile);
