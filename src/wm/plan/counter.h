/* The counters that triggers can name, and the metrics behind them. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/metric.h"
#include "base/units.h"

/* Several can stand for one metric. */
typedef struct {
    const char *name;
    Metric metric;
    Unit unit;
} Counter;

/* Ends with an entry whose name is NULL. */
extern const Counter counters[];

/* Ignores case. The error for an unknown name gives the nearest known one. */
const Counter *counter_find(const char *name, GError **error);
