/* The forms of time that a text table's timestamp.formats lists. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct TimeFormats TimeFormats;

/* `list` is the property's value, or NULL. */
TimeFormats *time_formats_new(const char *list, GError **error);
void time_formats_free(TimeFormats *formats);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TimeFormats, time_formats_free)

/* As time_pattern_read, by the first form that fits. */
bool time_formats_read(const TimeFormats *formats, const char *text, size_t length, int64_t *time,
                       bool *is_instant);
