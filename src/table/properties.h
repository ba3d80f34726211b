/* The properties of a table, SerDe or database: a JSON object of strings. */
#pragma once

#include "base/json.h"

#define PROPERTIES_MAX_BYTES 262144
#define STRICT_PROPERTY "penstock.text.strict"
#define STRICT_LAYOUT "layout"

/* The array borrows them. */
GPtrArray *properties_sorted_names(const json_t *properties);

/* The value of the property that has this name in any case, or NULL. */
const char *properties_find_folded(const json_t *properties, const char *name);

/* Sets those in `changes`, and unsets those that are null there, which must exist unless
 * `tolerant`. */
bool properties_change(json_t *properties, const json_t *changes, bool tolerant, GError **error);

bool properties_check_size(const json_t *properties, GError **error);

/* Iceberg's gc.enabled, by which all but `true` says that other tables share the files. */
bool properties_allow_collection(const json_t *properties);

/* Whether Hive, Impala, Spark or Iceberg works the property out from a table's rows or files. */
bool property_is_statistic(const char *name);

/* A new set. */
json_t *properties_without_statistics(const json_t *properties);
