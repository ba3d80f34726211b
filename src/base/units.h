/* Whole quantities with Hive's unit names: '10GB', '30 min'. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define KIB ((int64_t)1 << 10)
#define MIB ((int64_t)1 << 20)
#define GIB ((int64_t)1 << 30)

typedef enum {
    UNIT_COUNT, /* a plain integer */
    UNIT_BYTES, /* powers of 1024; bytes without a unit */
    UNIT_RATE,  /* bytes a second: a size, with or without "/s" */
    UNIT_TIME,  /* truncated to milliseconds; milliseconds without a unit */
} Unit;

/* Reads a non-negative quantity into its base unit. */
bool units_parse(Unit unit, const char *text, int64_t *value, GError **error);

/* Writes a quantity in the largest unit that holds it exactly. units_parse reads it back. */
char *units_format(Unit unit, int64_t value);
