/* Functions that decode Parquet's times, and undo older writers' calendars. */
#pragma once

#include "exec/worker/udf/udf.h"

#define INT96_BYTES 12
#define FIRST_GREGORIAN_DAY (-141427) /* 1582-10-15 */
#define FIRST_ZONED_INSTANT                                                                        \
    (-2208988800LL * G_USEC_PER_SEC) /* 1900: java.util's zones start here */

typedef struct {
    int64_t nanos; /* of the day */
    int32_t julian_day;
} Int96;

/* Impala has the years 1400 to 9999, and reads anything else as NULL. */
bool int96_suits_impala(Int96 time);

extern const Udf parquet_time_udfs[];
