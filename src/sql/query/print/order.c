#include "sql/query/print/order.h"

#include "sql/query/print/expr.h"
#include "sql/query/print/ordering.h"

/* The engine adds a frame's offset in the key's own type, where it could overflow. */
static const char *widen(Build *build, const char *key, DataType type)
{
    if (datatype_is_integer(type))
        return build_text(build, "CAST(%s AS HUGEINT)", key);
    if (datatype_is_real(type))
        return build_text(build, "CAST(%s AS DOUBLE)", key);
    if (type.kind == TYPE_DECIMAL)
        return build_text(build, "CAST(%s AS DECIMAL(38,%d))", key, type.scale);
    return type.kind == TYPE_DATE ? build_text(build, "(%s - DATE '1970-01-01')", key) : key;
}

static const char *order_by(Printer *printer, SortKeys order, bool has_range_offset)
{
    Build *build = printer->build;
    if (!order.count)
        return "";
    Texts keys = texts_new(build, order.count);
    for (size_t i = 0; i < order.count; i++) {
        SortKey key = order.at[i];
        const char *sql = print_expr(printer, key.value);
        if (has_range_offset)
            sql = widen(build, sql, key.value->type);
        if (key.low_nulls && datatype_is_nested(key.value->type))
            sql = ordering_key(build, key.value->type, sql);
        texts_add(&keys, build_text(build, "%s%s NULLS %s", sql, key.descends ? " DESC" : "",
                                    key.descends == key.low_nulls ? "LAST" : "FIRST"));
    }
    return build_text(build, " ORDER BY %s", texts_join(build, keys, ", "));
}

static const char *add_count(Printer *printer, const char *sql, const char *word, const Expr *count)
{
    return count ? build_text(printer->build, "%s %s %s", sql, word,
                              count->literal ? count->literal : print_expr(printer, count))
                 : sql;
}

const char *print_order_and_limit(Printer *printer, const QueryNode *query)
{
    const char *sorted = order_by(printer, query->order, false);
    return add_count(printer, add_count(printer, sorted, "LIMIT", query->limit), "OFFSET",
                     query->offset);
}

static const char *print_bound(Build *build, const Window *window, Bound bound)
{
    const char *direction = bound.follows ? "FOLLOWING" : "PRECEDING";
    if (bound.kind == BOUND_CURRENT_ROW)
        return "CURRENT ROW";
    if (bound.kind == BOUND_UNBOUNDED)
        return build_text(build, "UNBOUNDED %s", direction);
    bool in_seconds = window->by_range && window->order.at[0].value->type.kind == TYPE_TIMESTAMP;
    return build_text(build, "%s(%u) %s", in_seconds ? "to_seconds" : "", bound.offset, direction);
}

const char *print_window(Printer *printer, const Window *window)
{
    Build *build = printer->build;
    Texts keys = texts_new(build, window->partitions.count);
    for (size_t i = 0; i < window->partitions.count; i++)
        texts_add(&keys, print_key(printer, window->partitions.at[i]));
    const char *sql = build_text(build, "%s%s%s", keys.count ? "PARTITION BY " : "",
                                 texts_join(build, keys, ", "),
                                 order_by(printer, window->order, window_has_range_offset(window)));
    if (window->by_range && window->start.kind == BOUND_UNBOUNDED &&
        window->end.kind == BOUND_CURRENT_ROW)
        return sql;
    return build_text(build, "%s %s BETWEEN %s AND %s", sql, window->by_range ? "RANGE" : "ROWS",
                      print_bound(build, window, window->start),
                      print_bound(build, window, window->end));
}
