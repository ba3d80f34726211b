#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"

typedef struct {
    const char *names; /* between spaces; the first is the one that is printed */
    int64_t multiplier;
    int64_t divisor;
} Scale;

static const Scale count_scales[] = {{NULL, 0, 0}};

static const Scale byte_scales[] = {
    {"PB", GIB << 20, 1}, {"TB", GIB << 10, 1},   {"GB", GIB, 1}, {"MB", MIB, 1},
    {"KB", KIB, 1},       {"B byte bytes", 1, 1}, {NULL, 0, 0},
};

static const Scale time_scales[] = {
    {"d day days", 86400000, 1},
    {"h hour hours", 3600000, 1},
    {"min m mins minute minutes", 60000, 1},
    {"s sec secs second seconds", 1000, 1},
    {"ms l msec msecs millisecond milliseconds", 1, 1},
    {"us usec usecs microsecond microseconds", 1, 1000},
    {"ns nsec nsecs nanosecond nanoseconds", 1, 1000000},
    {NULL, 0, 0},
};

static const struct {
    const Scale *scales;
    const char *noun;
    const char *advice;
    const char *ending; /* printed after any scale, and optional when read */
} units[] = {
    [UNIT_COUNT] = {count_scales, "count", "Write a whole number with no unit.", ""},
    [UNIT_BYTES] = {byte_scales, "size", "Write a whole number of B, KB, MB, GB, TB or PB.", ""},
    [UNIT_RATE] = {byte_scales, "rate",
                   "Write a whole number of B, KB, MB or GB, such as '50MB/s'.", "/s"},
    [UNIT_TIME] = {time_scales, "time", "Write a whole number of ms, s, min, h or d.", ""},
};

static const Scale *find_scale(Unit unit, const char *name)
{
    static const Scale none = {"", 1, 1};
    if (!*name)
        return &none;
    for (const Scale *scale = units[unit].scales; scale->names; scale++) {
        g_auto(GStrv) names = g_strsplit(scale->names, " ", -1);
        for (char **candidate = names; *candidate; candidate++)
            if (g_ascii_strcasecmp(*candidate, name) == 0)
                return scale;
    }
    return NULL;
}

static char *without_ending(const char *text, const char *ending)
{
    char *trimmed = g_strstrip(g_strdup(text));
    char *tail = trimmed + strlen(trimmed) - MIN(strlen(ending), strlen(trimmed));
    if (g_ascii_strcasecmp(tail, ending) == 0)
        *tail = '\0';
    return g_strchomp(trimmed);
}

bool units_parse(Unit unit, const char *text, int64_t *value, GError **error)
{
    g_autofree char *trimmed = without_ending(text, units[unit].ending);
    char *suffix = NULL;
    errno = 0;
    int64_t number = g_ascii_strtoll(trimmed, &suffix, 10);
    bool overflow = errno == ERANGE;
    g_strchug(suffix);

    if (!g_ascii_isdigit(*trimmed) || (*suffix && !g_ascii_isalpha(*suffix))) {
        error_set(error, ERR_INVALID, "Invalid %s '%s'", units[unit].noun, text);
        return error_hint(error, "%s", units[unit].advice);
    }
    const Scale *scale = find_scale(unit, suffix);
    if (!scale) {
        error_set(error, ERR_INVALID, "Invalid %s unit %s", units[unit].noun, suffix);
        return error_hint(error, "%s", units[unit].advice);
    }
    if (overflow || __builtin_mul_overflow(number / scale->divisor, scale->multiplier, value))
        return error_set(error, ERR_INVALID, "The %s '%s' is too large", units[unit].noun, text);
    return true;
}

char *units_format(Unit unit, int64_t value)
{
    for (const Scale *scale = units[unit].scales; value && scale->names; scale++)
        if (value % scale->multiplier == 0)
            return g_strdup_printf("%" PRId64 "%.*s%s", value / scale->multiplier,
                                   (int)strcspn(scale->names, " "), scale->names,
                                   units[unit].ending);
    return g_strdup_printf("%" PRId64, value);
}
