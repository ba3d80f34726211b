#include "server/core/clock.h"

#include <string.h>

#include "base/error.h"
#include "server/core/manner.h"
#include "server/core/tuning.h"

/* Impala's scripts quote the name, and Hive's do not. */
static char *unquoted(const char *value)
{
    size_t length = strlen(value);
    bool is_quoted = length >= 2 && strchr("'\"", *value) && value[length - 1] == *value;
    return is_quoted ? g_strndup(value + 1, length - 2) : g_strdup(value);
}

/* Leaves *zone NULL for the server's own, which is LOCAL in Hive and nothing in Impala. */
static bool read_zone(const char *value, const Zone **zone, GError **error)
{
    g_autofree char *name = unquoted(value);
    if (!*name || g_ascii_strcasecmp(name, "local") == 0)
        return true;
    /* Java's short names are not taken, as IST and CST each stand for several zones. */
    *zone = strpbrk(name, "+-") ? zone_find_as_java(name, strlen(name)) : NULL;
    return *zone || (*zone = zone_read(name, error));
}

bool clock_check(const char *value, GError **error)
{
    const Zone *zone = NULL;
    return read_zone(value, &zone, error);
}

const Zone *clock_zone(const Variables *variables, const Settings *settings)
{
    const char *value = variables_get(variables, ZONE_SETTING);
    const Zone *zone = NULL;
    if (value)
        read_zone(value, &zone, NULL);
    return zone ? zone : zone_find(settings->time_zone);
}

bool clock_check_query(const Variables *variables, const Zone *zone, GError **error)
{
    if (zone == zone_utc() || manner_of(variables).dialect == DIALECT_IMPALA ||
        !tuning_is(variables_get(variables, UNIX_ZONE_SETTING), TUNING_OFF))
        return true;
    error_set(error, ERR_UNSUPPORTED, "Penstock cannot honour " UNIX_ZONE_SETTING "=false in %s",
              zone_name(zone));
    return error_hint(error, "A session has one zone. RESET that setting, or SET TIME ZONE 'UTC'.");
}
