#include "sql/query/bind/window.h"

#include <string.h>

#include "sql/query/bind/order.h"
#include "sql/query/bind/term.h"
#include "sql/query/expr/impala.h"

/* `bound` is start or end. */
static Bound kind_of_bound(const json_t *node, const char *bound)
{
    const char *kind = json_text_of(node, bound);
    return (Bound){.kind = g_str_has_prefix(kind, "CURRENT_ROW") ? BOUND_CURRENT_ROW
                           : g_str_has_prefix(kind, "UNBOUNDED") ? BOUND_UNBOUNDED
                                                                 : BOUND_OFFSET,
                   .follows = strstr(kind, "FOLLOWING") != NULL};
}

static bool read_offset(Binder *binder, const json_t *offset, Bound *bound)
{
    if (bound->kind != BOUND_OFFSET)
        return true;
    const Piece *number = binder_literal(binder, offset);
    guint64 amount = 0;
    if (!number || number->kind != PIECE_NUMBER ||
        !g_ascii_string_to_unsigned(number->value, 10, 0, G_MAXINT32, &amount, NULL))
        return binder_fail(binder, offset, ERR_INVALID,
                           "a window's bound must be a whole number from 0 to %d", G_MAXINT32);
    bound->offset = (unsigned)amount;
    return true;
}

static bool read_order(Binder *binder, const Scope *scope, const json_t *node, Window *window)
{
    size_t count = parsed_count(node, "orders");
    SortKey *keys = build_new(&binder->build, SortKey, count);
    for (size_t i = 0; i < count; i++) {
        const json_t *order = parsed_at(node, "orders", i);
        const Expr *key = term_bind(binder, scope, parsed_child(order, "expression"));
        if (!key)
            return false;
        keys[i] = order_key(binder, order, key);
    }
    window->order = (SortKeys){keys, count};
    return true;
}

/* Where keys have no distance, as text has none, Hive's offsets reach to the ends of the equal
 * ones. */
static bool fit_range(Binder *binder, const json_t *node, Window *window)
{
    if (!window_has_range_offset(window))
        return true;
    if (window->order.count > 1)
        return binder_fail(binder, node, ERR_INVALID,
                           "RANGE with an offset needs exactly one key in ORDER BY");
    const Expr *key = window->order.count ? window->order.at[0].value : NULL;
    if (key && (datatype_is_number(key->type) || datatype_is_time(key->type)))
        return true;
    if (window->start.kind == BOUND_OFFSET && !window->start.follows)
        window->start.kind = BOUND_CURRENT_ROW;
    if (window->end.kind == BOUND_OFFSET && window->end.follows)
        window->end.kind = BOUND_CURRENT_ROW;
    return !window_has_range_offset(window) ||
           binder_fail(binder, node, ERR_INVALID,
                       "a RANGE that leaves out its own row needs a number, a date or a timestamp "
                       "as its key");
}

const Window *window_bind(Binder *binder, const Scope *scope, const json_t *node)
{
    const GPtrArray *partitions = term_bind_all(binder, scope, parsed_child(node, "partitions"));
    if (!partitions)
        return NULL;
    Window window = {.partitions = exprs_of(partitions),
                     .by_range = g_str_has_suffix(json_text_of(node, "start"), "_RANGE") ||
                                 g_str_has_suffix(json_text_of(node, "end"), "_RANGE"),
                     .start = kind_of_bound(node, "start"),
                     .end = kind_of_bound(node, "end")};
    bool is_valid = read_order(binder, scope, node, &window) &&
                    read_offset(binder, parsed_child(node, "start_expr"), &window.start) &&
                    read_offset(binder, parsed_child(node, "end_expr"), &window.end) &&
                    fit_range(binder, node, &window);
    if (impala_rules(&binder->build) && !window_has_range_offset(&window))
        window.order = impala_order(&binder->build, window.order);
    return is_valid ? build_copy(&binder->build, window) : NULL;
}
