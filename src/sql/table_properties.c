#include "sql/table_properties.h"

#include "base/error.h"
#include "table/iceberg/metrics.h"

typedef struct {
    const char *pattern;
    const char *only; /* the value that asks for what Penstock does anyway, or NULL */
} FixedProperty;

static const FixedProperty fixed_properties[] = {
    {"immutable", "false"},
    {"discover.partitions", "true"},
    {"partition.retention.period", NULL},
    {"parquet.mr.int96.write.zone", NULL},
    {"parquet.encryption.*", NULL},
    {"parquet.crypto.*", NULL},
    {"iceberg.catalog_location", NULL},
    {"iceberg.table_identifier", NULL},
    {"write.*.isolation-level", "snapshot"},
    {"write.folder-storage.path", NULL},
    {"write.object-storage.path", NULL},
    {0},
};

static bool check_property(const char *name, const char *value, GError **error)
{
    const FixedProperty *fixed = fixed_properties;
    while (fixed->pattern && !g_pattern_match_simple(fixed->pattern, name))
        fixed++;
    if (!fixed->pattern || (fixed->only && g_ascii_strcasecmp(value, fixed->only) == 0))
        return iceberg_metrics_check(name, value, error);
    error_set(error, ERR_UNSUPPORTED, "The table property '%s'='%.100s' is not supported", name,
              value);
    return fixed->only && error_hint(error, "It can only be '%s'.", fixed->only);
}

bool table_properties_check(const Statement *statement, GError **error)
{
    StatementKind kind = statement->kind;
    if (kind != STATEMENT_CREATE_TABLE && kind != STATEMENT_CREATE_ICEBERG &&
        kind != STATEMENT_ALTER_TABLE)
        return true;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (statement->draft->properties, name, value) {
        g_autofree char *folded = g_ascii_strdown(name, -1);
        if (json_is_string(value) && !check_property(folded, json_string_value(value), error))
            return false;
    }
    return true;
}
