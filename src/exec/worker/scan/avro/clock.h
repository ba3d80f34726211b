/* Gives an Avro file's dates and times as its writer meant them, by the marks in its header. */
#pragma once

#include "base/zone.h"

typedef struct {
    bool keeps_instants;
    bool is_julian;
    bool has_old_zones;       /* it converted times by java.util.TimeZone */
    bool stores_local;        /* its instants stand for times on its own clock, as Hive's do */
    const Zone *zone;         /* of its clock */
    const char *unknown_zone; /* if it named one that we lack */
} Clock;

/* It borrows from the properties. */
Clock clock_of_writer(GHashTable *properties, bool is_iceberg);

int64_t clock_date(const Clock *clock, int64_t days);

/* For a clock whose zone is known. */
int64_t clock_local_time(const Clock *clock, int64_t instant);
