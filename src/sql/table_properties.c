#include "sql/table_properties.h"

#include "base/error.h"
#include "table/iceberg/metrics.h"

typedef struct {
    const char *pattern;
    const char *only; /* the value that asks for what Penstock does anyway, or NULL */
} FixedProperty;

static const FixedProperty on_any_table[] = {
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

/* With no STORED AS, Hive makes a table of text, and these then apply to the rows that it writes.
 */
static const FixedProperty on_text[] = {
    {"serialization.null.format", "\\N"},
    {"skip.header.line.count", "0"},
    {"skip.footer.line.count", "0"},
    {0},
};

static const FixedProperty *find_broken(const FixedProperty *list, const char *name,
                                        const char *value)
{
    for (; list->pattern; list++)
        if (g_pattern_match_simple(list->pattern, name) &&
            (!list->only || g_ascii_strcasecmp(value, list->only) != 0))
            return list;
    return NULL;
}

static bool check_property(const char *name, const char *value, bool stands_for_text,
                           GError **error)
{
    const FixedProperty *broken = find_broken(on_any_table, name, value);
    if (!broken && !(stands_for_text && find_broken(on_text, name, value)))
        return iceberg_metrics_check(name, value, error);
    error_set(error, ERR_UNSUPPORTED, "The table property '%s'='%.100s' is not supported", name,
              value);
    if (!broken)
        return error_hint(error, "It is for text files, and a table that can be written is "
                                 "Parquet. Leave it out, or say STORED AS PARQUET.");
    return broken->only && error_hint(error, "It can only be '%s'.", broken->only);
}

bool table_properties_check(const Statement *statement, GError **error)
{
    StatementKind kind = statement->kind;
    if (kind != STATEMENT_CREATE_TABLE && kind != STATEMENT_CREATE_ICEBERG &&
        kind != STATEMENT_ALTER_TABLE)
        return true;
    bool stands_for_text = kind == STATEMENT_CREATE_ICEBERG && !statement->says_iceberg &&
                           !statement->names_format && !statement->materialized;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (statement->draft->properties, name, value) {
        g_autofree char *folded = g_ascii_strdown(name, -1);
        if (json_is_string(value) &&
            !check_property(folded, json_string_value(value), stands_for_text, error))
            return false;
    }
    return true;
}
