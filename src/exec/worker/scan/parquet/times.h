/* Functions that decode Parquet's times, and undo older writers' calendars. */
#pragma once

#include "exec/worker/udf/udf.h"

#define FIRST_GREGORIAN_DAY (-141427) /* 1582-10-15 */
#define FIRST_ZONED_INSTANT                                                                        \
    (-2208988800LL * G_USEC_PER_SEC) /* 1900: java.util's zones start here */

extern const Udf parquet_time_udfs[];
