#include "exec/worker/udf/zones.h"

#include "exec/worker/udf/functions.h"

#define MAX_SHOWN 60

typedef struct {
    UdfText name; /* in the chunk's own memory */
    const Zone *zone;
} LastZone;

static const Zone *session;

bool zones_set_session(const char *name, GError **error)
{
    session = name ? zone_read(name, error) : zone_utc();
    return session;
}

const Zone *zones_session(void)
{
    return session;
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
        udf_fail(call, "Unknown time zone '%.*s': use a name such as Europe/Paris, or GMT+8",
                 (int)MIN(name.length, MAX_SHOWN), name.at);
    return last->zone;
}

static bool to_local(UdfCall *call)
{
    const Zone *zone = zone_of(call);
    if (zone)
        UDF_RESULT(call, int64_t) = zone_to_local(zone, UDF_ARGUMENT(call, int64_t, 0));
    return zone;
}

static bool to_instant(UdfCall *call)
{
    const Zone *zone = zone_of(call);
    if (zone)
        UDF_RESULT(call, int64_t) = zone_to_instant(zone, UDF_ARGUMENT(call, int64_t, 0));
    return zone;
}

const Udf udf_zones[] = {
    {"hive_to_local", "Ts>T", .row = to_local},
    {"hive_to_instant", "Ts>T", .row = to_instant},
    {0},
};
