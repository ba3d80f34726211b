#include "sql/query/rewrite/latest.h"

/* 0 if there is none, and negative if it is not a plain number of modest size. */
static int64_t count_of(const Expr *expr)
{
    int64_t count = 0;
    const char *digits = !expr ? "0" : expr->kind == EXPR_DIGITS ? expr->text : expr->literal;
    return digits && g_ascii_string_to_signed(digits, 10, 0, G_MAXINT, &count, NULL) ? count : -1;
}

static const Expr *sorted_value(const QueryNode *query)
{
    const Expr *key = query->order.at[0].value;
    for (guint i = 0; i < query->select.items->len; i++) {
        const Definition *item = query->select.items->pdata[i];
        if (item->column == key)
            return item->value;
    }
    return key;
}

/* Whether it keeps every row that is later than one that it keeps. */
static bool only_cuts_off_earlier(Predicate where, const Expr *time)
{
    const Expr *test = where.value;
    return !test || (test->kind == EXPR_COMPARE && test->text[0] == '>' &&
                     test->operands.at[0] == time && test->operands.at[1]->is_constant);
}

static bool passes_rows_on(const Select *select)
{
    return !select->groups && !select->having && !select->windows && !select->qualify &&
           !select->generator && !select->distinct;
}

static void visit(QueryNode *query, void *found)
{
    if (query->kind != QUERY_SELECT || !query->order.count || !query->order.at[0].descends ||
        !passes_rows_on(&query->select))
        return;
    const Source *from = query->select.from;
    const Expr *time = sorted_value(query);
    int64_t limit = count_of(query->limit), offset = count_of(query->offset);
    if (from->kind != SOURCE_SCAN || from->scan.table->location || limit <= 0 || offset < 0 ||
        time->type.kind != TYPE_TIMESTAMP || !only_cuts_off_earlier(query->select.where, time))
        return;
    for (guint i = 0; i < from->scan.table->columns->len; i++)
        if (from->columns.at[i] == time)
            ((Latest *)found)[from->scan.index] = (Latest){limit + offset, (int)i};
}

Latest *latest_find(QueryNode *root, guint scans)
{
    Latest *found = g_new0(Latest, scans);
    query_walk(root, &(Visitor){.query = visit, .data = found});
    return found;
}
