/* Rows as the status page lists them. */
#pragma once

#include "base/json.h"

/* Cuts a row's statement to what a list needs. Returns the row. */
json_t *shown_shorten(json_t *row);
