#include "table/spec.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "table/partition.h"

static void clear_term(void *term)
{
    g_free(((SpecTerm *)term)->spelling);
}

PartitionSpec *spec_new(void)
{
    PartitionSpec *spec = g_new0(PartitionSpec, 1);
    spec->terms = g_array_new(FALSE, FALSE, sizeof(SpecTerm));
    g_array_set_clear_func(spec->terms, clear_term);
    return spec;
}

void spec_free(PartitionSpec *spec)
{
    g_array_unref(spec->terms);
    g_free(spec);
}

bool spec_bind(PartitionSpec *spec, const Table *table, GError **error)
{
    pace_point();
    for (guint i = 0; i < spec->terms->len; i++) {
        SpecTerm *term = &g_array_index(spec->terms, SpecTerm, i);
        int key = table_find_column(table, term->column) - (int)table_data_columns(table);
        if (key < 0)
            return error_set(error, ERR_INVALID, "%s is not a partition key of %s.%s", term->column,
                             table->database, table->name);
        term->key = (guint)key;
        term->spelling = partition_value(partition_key(table, term->key), term->value, error);
        if (!term->spelling)
            return false;
    }
    return true;
}

bool spec_check_equalities(const PartitionSpec *spec, GError **error)
{
    for (guint i = 0; i < spec->terms->len; i++)
        if (g_array_index(spec->terms, SpecTerm, i).test & ~TEST_EQUAL)
            return error_set(error, ERR_UNSUPPORTED, "A range of partitions is not supported here");
    return true;
}

char *spec_name(const PartitionSpec *spec, const Table *table, GError **error)
{
    pace_point();
    g_autofree const char **values = g_new0(const char *, table->partition_keys);
    guint given = 0;
    for (guint i = 0; i < spec->terms->len; i++) {
        const SpecTerm *term = &g_array_index(spec->terms, SpecTerm, i);
        given += term->test == TEST_EQUAL && !values[term->key];
        values[term->key] = term->spelling;
    }
    if (given == table->partition_keys && given == spec->terms->len)
        return partition_name(table, values, error);
    error_set(error, ERR_INVALID, "PARTITION must give one value to each partition key of %s.%s",
              table->database, table->name);
    return NULL;
}

/* Numbers that partition_value has spelled, exactly: they have no needless zeros. */
static int compare_decimals(const char *left, const char *right)
{
    if (*left == '-' || *right == '-')
        return *left != *right ? (*left == '-' ? -1 : 1) : compare_decimals(right + 1, left + 1);
    int longer = (int)strcspn(left, ".") - (int)strcspn(right, ".");
    return longer ? longer : strcmp(left, right);
}

static int compare(TypeKind kind, const char *left, const char *right)
{
    if (kind == TYPE_FLOAT || kind == TYPE_DOUBLE) {
        double difference = g_ascii_strtod(left, NULL) - g_ascii_strtod(right, NULL);
        return (difference > 0) - (difference < 0);
    }
    return kind >= TYPE_TINYINT && kind <= TYPE_DECIMAL ? compare_decimals(left, right)
                                                        : strcmp(left, right);
}

/* The default partition matches only by name. Every other is above it, so that k > '' means all. */
static unsigned outcome(TypeKind kind, const char *value, const char *bound)
{
    if (g_str_equal(value, bound))
        return TEST_EQUAL;
    if (g_str_equal(value, DEFAULT_PARTITION))
        return 0;
    int order = g_str_equal(bound, DEFAULT_PARTITION) ? 1 : compare(kind, value, bound);
    return order < 0 ? TEST_LESS : order > 0 ? TEST_GREATER : TEST_EQUAL;
}

bool spec_matches(const PartitionSpec *spec, const Table *table, char *const *values,
                  guint known_keys)
{
    pace_point();
    for (guint i = 0; i < spec->terms->len; i++) {
        const SpecTerm *term = &g_array_index(spec->terms, SpecTerm, i);
        TypeKind kind = partition_key(table, term->key)->type.kind;
        if (term->test != TEST_ANY && term->key < known_keys &&
            !(outcome(kind, values[term->key], term->spelling) & term->test))
            return false;
    }
    return true;
}
