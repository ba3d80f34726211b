#include "exec/worker/shape.h"

#include <string.h>

#include "sql/query/print/expr.h"
#include "sql/query/print/impala.h"

#define UNION_ALL "UNION ALL"

char *shape_for_wire(const Translation *translation, SqlDialect dialect)
{
    g_auto(Build) build = {0};
    build_init(&build, (SessionFacts){0}, SIZE_MAX, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    bool converts = false;
    for (guint i = 0; i < translation->columns->len; i++) {
        const Column *column = translation->columns->pdata[i];
        const char *position = build_text(&build, "#%u", i + 1);
        const char *value = (dialect == DIALECT_IMPALA ? print_impala_for_wire : print_for_wire)(
            &build, column->type, position);
        converts |= !g_str_equal(value, position);
        g_string_append_printf(list, "%s%s", i ? ", " : "", value);
    }
    return converts ? g_strdup_printf("SELECT %s FROM (%s)", list->str, translation->sql)
                    : g_strdup(translation->sql);
}

/* Whether all its unions form one chain, inside the same pair of brackets. */
static bool has_flat_unions(const char *sql)
{
    int depth = 0;
    int chain_depth = -1;
    bool is_closed = false;
    for (const char *at = sql; at && (at = strpbrk(at, "'\"()U")); at = at ? at + 1 : NULL) {
        if (*at == '(') {
            depth++;
        } else if (*at == ')') {
            is_closed |= --depth < chain_depth;
        } else if (*at != 'U') {
            at = strchr(at + 1, *at);
        } else if (strncmp(at, UNION_ALL, strlen(UNION_ALL)) == 0) {
            if (is_closed || (chain_depth >= 0 && depth != chain_depth))
                return false;
            chain_depth = depth;
        }
    }
    return true;
}

/*
 * To stream rows in order from many threads, the engine numbers their batches. It numbers a union
 * on the right of another out of turn, and drops those rows. A source that has no batches, even
 * with no rows, makes it do without the numbers.
 */
char *shape_for_stream(const char *sql, guint columns)
{
    if (has_flat_unions(sql))
        return g_strdup(sql);
    GString *shaped = g_string_new(NULL);
    g_string_printf(shaped, "(%s) " UNION_ALL " SELECT NULL", sql);
    for (guint i = 1; i < columns; i++)
        g_string_append(shaped, ", NULL");
    return g_string_free(g_string_append(shaped, " WHERE random() < 0"), FALSE);
}
