/* The typing of the functions of dates and times that need more than their row. */
#pragma once

#include "sql/query/function/table.h"

/* Its SQL gets the time of submission as $1, and that in UTC as $2. */
Typing temporal_now;
Typing temporal_with_pattern;
Typing temporal_to_timestamp;
Typing temporal_of_seconds;
Typing temporal_add_months;
Typing temporal_months_between;
Typing temporal_date_part;
Typing temporal_date_trunc;
Typing temporal_trunc;
Typing temporal_date_format;
Typing temporal_unix_timestamp;
Typing temporal_interval;
Typing temporal_in_zone;

/* CAST(value AS type FORMAT 'format'). It fails as expr/expr.h says. */
const Expr *temporal_cast_format(Build *build, const Expr *value, DataType type,
                                 const char *format);
