#include "sql/query/rewrite/fence.h"

typedef struct {
    Build *build;
    const QueryNode *root;
    GPtrArray *outermost;
} Fencing;

/* The fence takes the query's place, so that whatever points there now reads through it. */
static void enclose(Build *build, QueryNode *query, Exprs columns, const Source *view)
{
    QueryNode *input = build_copy(build, *query);
    *query = (QueryNode){.kind = QUERY_FENCE, .columns = columns, .fence = {input, view}};
}

/* The engine would apply the keys of a later join or sort to the rows before the LIMIT. */
static void fence_limit(QueryNode *query, void *data)
{
    const Fencing *fencing = data;
    if (query != fencing->root && query_is_limited(query))
        enclose(fencing->build, query, query->columns, NULL);
}

void fence_limits(Build *build, QueryNode *root)
{
    query_walk(root, &(Visitor){.query = fence_limit, .data = &(Fencing){build, root, NULL}});
}

static void fence_view(Source *source, void *data)
{
    const Fencing *fencing = data;
    if (source->kind != SOURCE_VIEW)
        return;
    enclose(fencing->build, source->query, source->columns, source);
    if (!source->view.is_nested)
        g_ptr_array_add(fencing->outermost, source->query);
}

GPtrArray *fence_views(Build *build, QueryNode *root)
{
    Fencing fencing = {build, root, g_ptr_array_new()};
    query_walk(root, &(Visitor){.source = fence_view, .data = &fencing});
    return fencing.outermost;
}
