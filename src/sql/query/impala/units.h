/* The units of time that Impala's TRUNC, DATE_TRUNC and EXTRACT take. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { UNITS_OF_TRUNC, UNITS_OF_DATE_TRUNC, UNITS_OF_EXTRACT } UnitList;

typedef struct {
    const char *names; /* separated by spaces */
    int64_t (*apply)(int64_t micros, int64_t size);
    int64_t size;
    bool needs_clock; /* so a DATE does not take it */
} TimeUnit;

/* In any case. NULL if there is none. */
const TimeUnit *impala_unit(UnitList list, const char *name, size_t length, bool has_clock);
