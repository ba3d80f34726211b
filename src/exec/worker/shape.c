#include "exec/worker/shape.h"

#include "sql/query/print/expr.h"
#include "sql/query/print/impala.h"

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
