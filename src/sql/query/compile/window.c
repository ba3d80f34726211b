#include "sql/query/compile/window.h"

#include <string.h>

#include "sql/query/compile/order.h"
#include "sql/query/compile/term.h"

static bool has_range_offset(const json_t *node, const char *bound)
{
    const char *kind = json_text_of(node, bound);
    return g_str_has_prefix(kind, "EXPR_") && g_str_has_suffix(kind, "_RANGE");
}

/* With RANGE, Hive counts days on a date and seconds on a timestamp. */
static const char *print_bound(Compiler *compiler, const char *kind, const json_t *offset,
                               const char *range_unit)
{
    if (g_str_has_prefix(kind, "CURRENT_ROW"))
        return "CURRENT ROW";
    const char *direction = strstr(kind, "PRECEDING") ? "PRECEDING" : "FOLLOWING";
    if (g_str_has_prefix(kind, "UNBOUNDED"))
        return build_text(&compiler->build, "UNBOUNDED %s", direction);
    const Piece *number = compiler_literal(compiler, offset);
    guint64 amount = 0;
    if (!number || number->kind != PIECE_NUMBER ||
        !g_ascii_string_to_unsigned(number->value, 10, 0, G_MAXINT32, &amount, NULL))
        return compiler_fail(compiler, offset, ERR_INVALID,
                             "a window's bound must be a whole number from 0 to %d", G_MAXINT32);
    return build_text(&compiler->build, "%s(%u) %s", range_unit, (unsigned)amount, direction);
}

/* The engine adds the offset in the key's own type, where it could overflow. */
static const char *widen_range_key(Compiler *compiler, const Expr *key, const char **unit)
{
    Build *build = &compiler->build;
    switch (key->type.kind) {
    case TYPE_TINYINT:
    case TYPE_SMALLINT:
    case TYPE_INT:
    case TYPE_BIGINT:
        return build_text(build, "CAST(%s AS HUGEINT)", key->sql);
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        return build_text(build, "CAST(%s AS DOUBLE)", key->sql);
    case TYPE_DECIMAL:
        return build_text(build, "CAST(%s AS DECIMAL(38,%d))", key->sql, key->type.scale);
    case TYPE_DATE:
        return build_text(build, "(%s - DATE '1970-01-01')", key->sql);
    case TYPE_TIMESTAMP:
        *unit = "to_seconds";
        return key->sql;
    default:
        return compiler_fail(
            compiler, NULL, ERR_INVALID,
            "RANGE with an offset needs a number, a date or a timestamp as its key");
    }
}

static bool append_order(Compiler *compiler, const Scope *scope, const json_t *node, GString *sql,
                         const char **range_unit)
{
    bool has_offset = has_range_offset(node, "start") || has_range_offset(node, "end");
    if (has_offset && tree_count(node, "orders") != 1)
        return compiler_fail(compiler, node, ERR_INVALID,
                             "RANGE with an offset needs exactly one key in ORDER BY");
    for (size_t i = 0; i < tree_count(node, "orders"); i++) {
        const json_t *order = tree_at(node, "orders", i);
        const Expr *key = term_compile(compiler, scope, tree_child(order, "expression"));
        const char *text = !key         ? NULL
                           : has_offset ? widen_range_key(compiler, key, range_unit)
                                        : key->sql;
        if (!text)
            return false;
        g_string_append_printf(
            sql, "%s%s", i ? ", " : " ORDER BY ",
            order_print(compiler, order, expr_column(&compiler->build, key->type, text)));
    }
    return true;
}

const char *window_compile(Compiler *compiler, const Scope *scope, const json_t *node)
{
    const GPtrArray *partitions = term_compile_all(compiler, scope, tree_child(node, "partitions"));
    if (!partitions)
        return NULL;
    g_autoptr(GString) sql = g_string_new(NULL);
    for (guint i = 0; i < partitions->len; i++)
        g_string_append_printf(sql, "%s%s", i ? ", " : "PARTITION BY ",
                               expr_as_key(&compiler->build, partitions->pdata[i])->sql);
    const char *unit = "";
    if (!append_order(compiler, scope, node, sql, &unit))
        return NULL;

    const char *start = json_text_of(node, "start");
    const char *end = json_text_of(node, "end");
    if (strcmp(start, "UNBOUNDED_PRECEDING") == 0 && strcmp(end, "CURRENT_ROW_RANGE") == 0)
        return build_text(&compiler->build, "%s", sql->str);
    const char *first = print_bound(compiler, start, tree_child(node, "start_expr"), unit);
    const char *last =
        first ? print_bound(compiler, end, tree_child(node, "end_expr"), unit) : NULL;
    bool by_range = g_str_has_suffix(start, "_RANGE") || g_str_has_suffix(end, "_RANGE");
    return last ? build_text(&compiler->build, "%s %s BETWEEN %s AND %s", sql->str,
                             by_range ? "RANGE" : "ROWS", first, last)
                : NULL;
}
