/* The time of twelve bytes that Impala, Hive and Spark write. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define INT96_BYTES 12
#define NANOS_PER_MICRO 1000
#define NANOS_PER_DAY (G_TIME_SPAN_DAY * NANOS_PER_MICRO)
#define JULIAN_DAY_OF_1400 2232400
#define JULIAN_DAY_OF_1970 2440588
#define JULIAN_DAY_OF_10000 5373485

typedef struct {
    int64_t nanos; /* of the day */
    int32_t julian_day;
} Int96;

/* Impala has the years 1400 to 9999, and reads anything else as NULL. */
static inline bool int96_suits_impala(Int96 time)
{
    return time.nanos >= 0 && time.nanos < NANOS_PER_DAY && time.julian_day >= JULIAN_DAY_OF_1400 &&
           time.julian_day < JULIAN_DAY_OF_10000;
}
