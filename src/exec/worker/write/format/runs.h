/* Parquet's encodings of small numbers. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Each takes `width` bits, the lowest first. */
void runs_pack(GByteArray *out, const uint32_t *numbers, size_t count, guint width);

/* The hybrid of runs and packed groups, for an array of uint32_t. */
void runs_encode(GByteArray *out, const GArray *numbers, guint width);
