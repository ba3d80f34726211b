/* Java's short names of time zones, such as PST, as the z of a pattern writes and reads them. */
#pragma once

#include "base/reader.h"
#include "base/zone.h"

/* NULL where it is not known. */
const char *zone_names_at(const Zone *zone, int64_t instant);

/*
 * Takes an id such as Europe/Paris or +01:00, or else a name if that is allowed, which stands for
 * its zone in all seasons. Letters that Java may know, or takes for several zones, are an error.
 */
const Zone *zone_names_take(Reader *reader, bool takes_names, GError **error);

/* Takes a name alone, for the seconds ahead of UTC that it means today. */
bool zone_names_take_offset(Reader *reader, int *offset, GError **error);
