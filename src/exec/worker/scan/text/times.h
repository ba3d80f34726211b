/* Timestamps in text files, in the usual form and in those of the table's timestamp.formats. */
#pragma once

#include <stdint.h>

#include "table/text/span.h"

typedef struct TimeFormats TimeFormats;

/* `list` is the property's value, or NULL. */
TimeFormats *times_new(const char *list, GError **error);
void times_free(TimeFormats *formats);

/* A time with an offset or a zone is converted to the session's zone. */
bool times_read(const TimeFormats *formats, Span text, int64_t *local);

/* False for a date such as 31-12-21, whose first number need not be the year. */
bool times_has_whole_year(Span text);
