/* Arrays, maps and structs. */
#include "sql/query/print/form/forms.h"

#include "sql/query/print/expr.h"
#include "sql/query/print/ordering.h"

/* The engine refuses a key that comes twice. In Hive it keeps its first place and its last value.
 */
#define MAP_OF_ANY_KEYS                                                                            \
    "map_from_entries(list_transform("                                                             \
    "list_filter($1, lambda _e, _i: list_position($1, _e) = _i), "                                 \
    "lambda _e: row(_e, $2[-list_position(list_reverse($1), _e)])))"

static bool are_distinct_literals(Exprs keys)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < keys.count; i++)
        if (!keys.at[i]->literal || !g_hash_table_add(seen, (void *)keys.at[i]->literal))
            return false;
    return true;
}

const char *form_map(const Site *site)
{
    Exprs keys = site->at[0]->operands;
    return keys.count < 2 || are_distinct_literals(keys) ? "map($1, $2)" : MAP_OF_ANY_KEYS;
}

const char *form_map_each(const Site *site)
{
    return build_text(site->build, "list_transform($1, lambda _e: %s)", site->texts[1]);
}

const char *form_spread(const Site *site)
{
    Build *build = site->build;
    g_autoptr(GPtrArray) columns = datatype_members(expr_member_type(build, site->call->type, 0));
    Texts values = texts_new(build, columns->len);
    for (guint i = 0; i < columns->len; i++)
        texts_add(&values, build_text(build, "_e[%u]", i + 1));
    return build_text(build, "list_transform([$1], lambda _e: row(%s))",
                      texts_join(build, values, ", "));
}

static DataType element_of(const Site *site)
{
    return expr_member_type(site->build, site->at[0]->type, 0);
}

const char *form_contains_equal(const Site *site)
{
    Build *build = site->build;
    const Expr *equal = expr_binary(build, "=", expr_verbatim(build, element_of(site), "_e"),
                                    expr_verbatim(build, site->at[1]->type, "$2"));
    return build_text(build, "coalesce(list_bool_or(list_transform($1, lambda _e: %s)), false)",
                      print_value(build, equal));
}

const char *form_contains(const Site *site)
{
    return ordering_needed_for_equality(element_of(site))
               ? build_text(site->build, "$2 IS NOT NULL AND %s IS NOT NULL",
                            ordering_position(site->build, element_of(site), "$1", "$2"))
               : site->sql;
}

const char *form_sort(const Site *site)
{
    if (!datatype_is_nested(element_of(site)))
        return site->sql;
    return build_text(
        site->build,
        "list_transform(list_sort(list_transform($1, lambda _e, _i: row(%s, _i, _e))), "
        "lambda _e: struct_extract_at(_e, 3))",
        ordering_key(site->build, element_of(site), "_e"));
}

static const char *first_of_each(const Site *site, const char *array, const char *condition)
{
    return build_text(site->build, "list_filter(%s, lambda _e, _i: %s = _i AND %s)", array,
                      ordering_position(site->build, element_of(site), array, "_e"), condition);
}

const char *form_distinct(const Site *site)
{
    return first_of_each(site, "$1", "true");
}

static const char *unless_either_is_null(const Site *site, const char *sql)
{
    return build_text(site->build, "CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN %s END", sql);
}

const char *form_union(const Site *site)
{
    return unless_either_is_null(site, first_of_each(site, "list_concat($1, $2)", "true"));
}

/* The row's SQL tests an element's position in the second array. */
const char *form_sift(const Site *site)
{
    const char *position = ordering_position(site->build, element_of(site), "$2", "_e");
    return unless_either_is_null(
        site, first_of_each(site, "$1", build_text(site->build, "%s %s", position, site->sql)));
}

const char *form_position(const Site *site)
{
    return unless_either_is_null(
        site, build_text(site->build, "coalesce(%s, 0)",
                         ordering_position(site->build, element_of(site), "$1", "$2")));
}

const char *form_remove(const Site *site)
{
    return unless_either_is_null(
        site, build_text(site->build, "list_filter($1, lambda _e: %s IS NULL)",
                         ordering_position(site->build, element_of(site), "[_e]", "$2")));
}

/* After the array come ASC or DESC, and the index of each field. Ties keep their order. */
const char *form_sort_by(const Site *site)
{
    Build *build = site->build;
    Texts keys = texts_new(build, site->call->operands.count);
    for (size_t i = 2; i < site->call->operands.count; i++) {
        int field = 0;
        expr_written_integer(site->at[i], &field);
        texts_add(&keys, ordering_key(build, expr_member_type(build, element_of(site), field),
                                      build_text(build, "struct_extract_at(_e, %d)", field + 1)));
    }
    return build_text(build,
                      "list_transform(list_sort(list_transform($1, lambda _e, _i: "
                      "row(row(%s), %s_i, _e)), %s), lambda _e: struct_extract_at(_e, 3))",
                      texts_join(build, keys, ", "), *site->at[1]->literal == 'D' ? "-" : "",
                      site->texts[1]);
}
