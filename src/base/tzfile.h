/*
 * A zone's file in the system's tz database (RFC 8536). GLib reads these too, but misreads the rule
 * that ends some of them, such as Dublin's, and applies none after 2999.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

#define TZFILE_FOLDER "/usr/share/zoneinfo"
#define TZFILE_MAX_ABBREVIATION 10

/* How a zone's clocks are set. */
typedef struct {
    int offset; /* seconds ahead of UTC */
    char abbreviation[TZFILE_MAX_ABBREVIATION];
} ClockSetting;

typedef struct TzFile TzFile;

/* `name` is a path within the folder. NULL if that is not a zone's file. */
TzFile *tzfile_read(const char *name);
void tzfile_free(TzFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TzFile, tzfile_free)

/* At an instant, in seconds since 1970. The file owns the result. */
const ClockSetting *tzfile_setting_at(const TzFile *file, int64_t instant);
