/* Calls of the functions of dates and times that need more than a template. */
#pragma once

#include "sql/query/function/table.h"

/* Its SQL gets the time of submission as $1, and that in UTC as $2. */
Translator temporal_now;
Translator temporal_with_pattern;
Translator temporal_to_timestamp;
Translator temporal_of_seconds;
Translator temporal_add_months;
Translator temporal_months_between;
Translator temporal_date_part;
Translator temporal_date_trunc;
Translator temporal_floor;
Translator temporal_trunc;
