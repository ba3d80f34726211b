/* Functions that decode Parquet's times, and undo older writers' calendars. */
#pragma once

#include "exec/worker/udf/udf.h"

extern const Udf parquet_time_udfs[];
