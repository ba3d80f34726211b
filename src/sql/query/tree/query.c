#include "sql/query/tree/query.h"

bool join_keeps_left(JoinKind kind)
{
    return kind == JOIN_LEFT || kind == JOIN_FULL || kind == JOIN_ANTI;
}

bool join_keeps_right(JoinKind kind)
{
    return kind == JOIN_RIGHT || kind == JOIN_FULL;
}

bool groups_have_in_a_set(const Groups *groups, const Expr *column)
{
    for (guint i = 0; i < groups->sets->len; i++)
        if (g_ptr_array_find(groups->sets->pdata[i], column, NULL))
            return true;
    return false;
}

bool query_is_limited(const QueryNode *query)
{
    return query->limit || query->offset;
}

static void walk_source(Source *source, const Visitor *visitor)
{
    if (source->query) {
        query_walk(source->query, visitor);
    } else if (source->kind == SOURCE_JOIN) {
        walk_source(source->join.left, visitor);
        walk_source(source->join.right, visitor);
    } else if (source->kind == SOURCE_LATERAL) {
        walk_source(source->lateral.input, visitor);
    }
    if (visitor->source)
        visitor->source(source, visitor->data);
}

void query_walk(QueryNode *query, const Visitor *visitor)
{
    for (guint i = 0; query->entries && i < query->entries->len; i++)
        query_walk(((Entry *)query->entries->pdata[i])->query, visitor);
    switch (query->kind) {
    case QUERY_SELECT:
        walk_source(query->select.from, visitor);
        break;
    case QUERY_SET:
        for (guint i = 0; i < query->set.operands->len; i++)
            query_walk(((SetOperand *)query->set.operands->pdata[i])->query, visitor);
        break;
    case QUERY_BARRIER:
        query_walk(query->barrier.input, visitor);
        break;
    case QUERY_MODIFICATION:
        walk_source(query->modification.from, visitor);
        break;
    case QUERY_MERGE:
        walk_source(query->merge.join.left, visitor);
        walk_source(query->merge.join.right, visitor);
        break;
    }
    for (guint i = 0; query->subqueries && i < query->subqueries->len; i++)
        query_walk(query->subqueries->pdata[i], visitor);
    if (visitor->query)
        visitor->query(query, visitor->data);
}
