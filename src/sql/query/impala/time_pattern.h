/* Impala's patterns of times: runs of y, M, d, H, m, s and S, and a last +hh:mm. It has no quotes.
 */
#pragma once

#include "base/reader.h"

/* One that reads must have a part of the date. */
bool impala_pattern_is_valid(Reader pattern, bool reads);

/* These take a valid pattern. Text after its end is ignored. */
void impala_pattern_write(Reader pattern, int64_t micros, GString *out);
bool impala_pattern_read(Reader pattern, Reader text, int64_t *micros);
