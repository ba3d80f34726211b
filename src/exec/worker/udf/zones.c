#include "exec/worker/udf/zones.h"

#include <stdatomic.h>

#include "base/calendar.h"
#include "exec/worker/udf/functions.h"

#define MAX_SHOWN 60

typedef struct {
    UdfText name; /* in the chunk's own memory */
    const Zone *zone;
} LastZone;

static const Zone *session;
/* This statement has made a TIMESTAMP of the second instant that its zone's clocks show so. */
static atomic_bool lost_instant;

bool zones_set_session(const char *name, GError **error)
{
    lost_instant = false;
    session = name ? zone_read(name, error) : zone_utc();
    return session;
}

const Zone *zones_session(void)
{
    return session;
}

int64_t zones_to_local(int64_t instant)
{
    int64_t local = zone_to_local(session, instant);
    if (!lost_instant && zone_to_instant(session, local) != instant)
        lost_instant = true;
    return local;
}

bool zones_parse_local(const char *text, size_t length, int64_t *local)
{
    const Zone *stated = NULL;
    if (!zone_parse_stated(text, length, local, &stated))
        return false;
    if (stated)
        *local = zones_to_local(zone_to_instant(stated, *local));
    return true;
}

static bool refuse_zone(UdfCall *call, UdfText name)
{
    return udf_fail(call,
                    "Unknown time zone '%.*s': use a name with its capitals, such as Europe/Paris, "
                    "or GMT+8",
                    (int)MIN(name.length, MAX_SHOWN), name.at);
}

static bool is_placeholder(UdfText name)
{
    for (size_t i = 0; i < name.length; i++)
        if (!g_ascii_ispunct(name.at[i]) && !g_ascii_isspace(name.at[i]))
            return false;
    return true;
}

/*
 * Hive's functions take any name that they do not know for UTC, even an offset that does not follow
 * GMT, and say nothing. That is safe only for one, such as '', that cannot be meant as another
 * zone.
 */
static bool check_name(UdfCall *call)
{
    UdfText name = udf_text(call, 0);
    if (is_placeholder(name))
        name = (UdfText){"UTC", strlen("UTC")};
    bool is_after_ut = name.length > 3 && memcmp(name.at, "UT", 2) == 0;
    if (!g_ascii_isalpha(*name.at) || is_after_ut)
        return refuse_zone(call, name);
    udf_append(call, name);
    return true;
}

/* The second argument, looked up again only when it changes. NULL after a failure. */
static const Zone *zone_of(UdfCall *call)
{
    UdfText name = udf_text(call, 1);
    LastZone *last = call->state;
    if (last && udf_text_is(name, last->name.at, last->name.length))
        return last->zone;
    if (!last)
        call->state = last = g_new(LastZone, 1);
    call->free_state = g_free;
    *last = (LastZone){name, zone_find_as_java(name.at, name.length)};
    if (!last->zone)
        refuse_zone(call, name);
    return last->zone;
}

static bool to_local(UdfCall *call)
{
    const Zone *zone = zone_of(call);
    if (!zone)
        return false;
    int64_t instant = UDF_ARGUMENT(call, int64_t, 0);
    UDF_RESULT(call, int64_t) =
        zone == session ? zones_to_local(instant) : zone_to_local(zone, instant);
    return true;
}

static bool to_instant(UdfCall *call)
{
    const Zone *zone = zone_of(call);
    if (zone)
        UDF_RESULT(call, int64_t) = zone_to_instant(zone, UDF_ARGUMENT(call, int64_t, 0));
    return zone;
}

/* Writing back what was read must not move it by an hour. */
static bool to_stored_instant(UdfCall *call)
{
    int64_t local = UDF_ARGUMENT(call, int64_t, 0);
    if (!to_instant(call))
        return false;
    if (!lost_instant || UDF_RESULT(call, int64_t) == zone_to_last_instant(session, local))
        return true;
    calendar_append_timestamp(call->out, local);
    return udf_fail(call,
                    "The time %s comes twice in %s, so writing it could change its instant: run "
                    "the statement after SET TIME ZONE 'UTC'",
                    call->out->str, zone_name(session));
}

static bool text_to_local(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    return zones_parse_local(text.at, text.length, &UDF_RESULT(call, int64_t));
}

/* Puts a time that comes twice in UTC, if its second instant is the nearer to those seconds. */
static bool time_near(UdfCall *call)
{
    UdfText text = udf_text(call, 0);
    int64_t local = 0;
    udf_append(call, text);
    if (!calendar_parse_exact(text.at, text.length, &local))
        return true;
    int64_t first = zone_to_instant(session, local);
    int64_t last = zone_to_last_instant(session, local);
    int64_t middle = first + (last - first) / 2;
    if (first == last || UDF_ARGUMENT(call, int64_t, 1) <= middle / G_USEC_PER_SEC)
        return true;
    calendar_append_timestamp(g_string_truncate(call->out, 0), last);
    g_string_append_c(call->out, 'Z');
    return true;
}

const Udf udf_zones[] = {
    {"hive_to_local", "Ts>T", .row = to_local},
    {"hive_to_instant", "Ts>T", .row = to_instant},
    {"hive_to_stored_instant", "Ts>T", .row = to_stored_instant},
    {"hive_text_to_local", "s>T", .row = text_to_local},
    {"hive_time_near", "sl>s", .row = time_near},
    {"hive_zone", "s>s", .row = check_name},
    {0},
};
