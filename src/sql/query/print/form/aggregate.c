/* Aggregates. */
#include "sql/query/print/form/forms.h"

#include "sql/query/print/ordering.h"
#include "sql/query/print/type.h"

const char *form_checked_sum(const Site *site)
{
    return build_text(site->build, "TRY_CAST(sum{$1} AS %s)",
                      print_type(site->build, site->call->type));
}

/* A NULL member never wins in Hive. The engine ranks it highest, which is right for min alone. */
const char *form_max(const Site *site)
{
    DataType type = site->call->type;
    if (!datatype_is_nested(type))
        return site->sql;
    return build_text(site->build,
                      "struct_extract_at(max{list_transform([$1], lambda _e: row(%s, _e))[1]}, 2)",
                      ordering_key(site->build, type, "_e"));
}

/* The row's SQL reads its arguments twice, only to tell a NaN among them from an upright line. */
const char *form_regression(const Site *site)
{
    return site->call->is_volatile
               ? build_text(site->build, "nullif(%s{$1, $2}, CAST('NaN' AS DOUBLE))",
                            site->call->text)
               : site->sql;
}

/* The row's SQL is the name of the engine's function. */
const char *form_quantile(const Site *site)
{
    const char *sign = site->call->aggregation->descending ? "0 - " : "";
    if (*sign && site->call->type.kind == TYPE_ARRAY)
        return build_text(site->build, "list_transform(%s{0 - $1, $2}, lambda _e: 0 - _e)",
                          site->sql);
    return build_text(site->build, "%s%s{%s$1, $2}", sign, site->sql, sign);
}

const char *form_sorted_values(const Site *site)
{
    return build_text(site->build,
                      "list_sort(list_filter(list{$1}, lambda _e: _e IS NOT NULL), '%s')",
                      site->call->aggregation->descending ? "DESC" : "ASC");
}
