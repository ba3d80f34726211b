#include "table/derivation.h"

#include <glib.h>

static const char *const names[BEARING_COUNT] = {
    "IDENTITY", "TRANSFORMATION", "AGGREGATION", "SORT", "WINDOW", "GROUP_BY", "JOIN", "FILTER"};

bool bearing_is_direct(Bearing bearing)
{
    return bearing <= BEARING_AGGREGATION;
}

Bearing bearing_through(Bearing outer, Bearing inner)
{
    return bearing_is_direct(outer) ? MAX(outer, inner) : outer;
}

const char *bearing_dependency(Bearing bearing)
{
    return bearing_is_direct(bearing) ? "DIRECT" : "INDIRECT";
}

const char *bearing_name(Bearing bearing)
{
    return names[bearing];
}

Bearing bearing_by_name(const char *name)
{
    Bearing bearing = 0;
    while (bearing < BEARING_FILTER && g_strcmp0(names[bearing], name) != 0)
        bearing++;
    return bearing;
}
