#include "sql/query/bind/hoist.h"

Hoist hoist_new(const Binder *binder, Join *join, const GPtrArray *left_fields)
{
    return (Hoist){.join = join, .left_fields = left_fields, .subqueries = binder->subqueries->len};
}

void hoist_note(Hoist *hoist, const Field *field)
{
    for (guint i = 0; i < hoist->left_fields->len; i++) {
        const Field *left = hoist->left_fields->pdata[i];
        if (left == field || (field->scanned && left->scanned == field->scanned)) {
            hoist->reads_left = true;
            return;
        }
    }
    hoist->reads_right = true;
}

const Expr *hoist_part(Binder *binder, Hoist *hoist, const Expr *part)
{
    Hoist seen = *hoist;
    *hoist = hoist_new(binder, seen.join, seen.left_fields);
    if (!part || seen.join->kind == JOIN_INNER || hoist->subqueries == seen.subqueries ||
        (seen.reads_left && seen.reads_right) || part->is_volatile)
        return part;
    Source **side = seen.reads_left ? &seen.join->left : &seen.join->right;
    const Expr *column = expr_column(&binder->build, "on", part->type);
    QueryNode *step = binder_select(binder, *side, NO_EXPRS);
    step->select.keeps_input = true;
    binder_define(binder, step->select.items, part, column);
    *side = binder_subquery(binder, step);
    return column;
}
