/* How a run compares with the earlier runs of its fingerprint. */
#pragma once

#include "base/json.h"

/* Sets the BASELINE_ columns of a row of history or of SYS.WM_QUERIES. store/runs.h has `runs`. */
void deviation_note(json_t *row, const char *runs);

/* What those columns say, as a profile's section. */
json_t *deviation_section(const json_t *row);
