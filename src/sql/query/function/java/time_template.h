/* The datetime templates of SQL:2016, as in CAST(t AS STRING FORMAT 'YYYY-MM-DD'). */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/manner.h"

typedef struct TimeTemplate TimeTemplate;

/* NULL, with the error, if it cannot be used in that direction. */
TimeTemplate *time_template_new(const char *text, SqlDialect dialect, bool reads, GError **error);
void time_template_free(TimeTemplate *template);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimeTemplate, time_template_free)

/* Whether it has a part of the time of day. */
bool time_template_has_clock(const TimeTemplate *template);

void time_template_write(const TimeTemplate *template, int64_t micros, GString *out);

/* `today` gives the first digits of a short year. An offset is checked, and then ignored. */
bool time_template_read(const TimeTemplate *template, const char *text, size_t length,
                        int32_t today, int64_t *micros);
