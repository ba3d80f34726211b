/* The stored form of what is measured of a query: JSON, deflated. */
#pragma once

#include "base/json.h"

/* Lists lose their ends until it fits, and it then has "is_cut". NULL if it cannot fit. */
GBytes *profile_pack(const json_t *facts, size_t max_bytes);

/* NULL if it is damaged. */
json_t *profile_unpack(GBytes *packed);
