#include "sql/query/function/absent.h"

#include "base/error.h"

#define NO_JAVA "No Java runs here. CREATE TEMPORARY MACRO can stand in for a simple function."

/* Patterns of Hive's names, separated by spaces. */
static const struct {
    const char *names;
    const char *hint;
} absent[] = {
    {"reflect reflect2 java_method", NO_JAVA},
    {"ds_* approx_distinct compute_bit_vector* ndv_compute_bit_vector bloom_filter in_bloom_filter",
     "No sketches are kept. count(DISTINCT x), ndv and percentile give exact answers."},
    {"compute_stats", "Use min, max, count and ndv."},
    {"st_*", "There are no geometries."},
    {"create_union extract_union",
     "There is no UNIONTYPE. Use a struct with a field for each type."},
    {"in_file", "Make the file an external table, and write IN (SELECT ...)."},
    {"surrogate_key", "It is made of Hive's write and task numbers. Use uuid() or row_number()."},
    {"get_sql_schema", "Make the query a view, and DESCRIBE that."},
    {"tumbling_window", "Use floor(x TO HOUR) and its kin."},
    {"likeany likeall", "Write LIKE ANY (...) or LIKE ALL (...)."},
    {"cast_format", "Write CAST(x AS type FORMAT 'template')."},
    {"iceberg_*", "Filter on the column itself, and its partitions are skipped."},
    {"assert_true_oom bucket_number cardinality_violation current_authorizer current_groups "
     "deserialize enforce_constraint exception_in_vertex_* get_llap_splits get_splits "
     "internal_interval restrict_information_schema split_map_privs sq_count_check "
     "validate_acid_sort_order",
     "It serves the inner workings of Hive, which are not here."},
};

static const char *hint_for(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(absent); i++) {
        g_auto(GStrv) patterns = g_strsplit(absent[i].names, " ", -1);
        for (char **pattern = patterns; *pattern; pattern++)
            if (g_pattern_match_simple(*pattern, name))
                return absent[i].hint;
    }
    return "SHOW FUNCTIONS lists those that are. " NO_JAVA;
}

void absent_refuse(const char *name, GError **error)
{
    error_set(error, ERR_UNSUPPORTED, "the function %s is not supported", name);
    error_hint(error, "%s", hint_for(name));
}
