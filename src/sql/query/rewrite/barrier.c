#include "sql/query/rewrite/barrier.h"

#include "sql/query/rewrite/exposure.h"

typedef struct {
    Build *build;
    const QueryNode *root;
    GPtrArray *outermost;
    const Source *exposed; /* that needs no barrier, or NULL */
} Enclosing;

/* The barrier takes the query's place, so that whatever points there now reads through it. */
static void enclose(Build *build, QueryNode *query, Exprs columns, const Source *view)
{
    QueryNode *input = build_copy(build, *query);
    *query = (QueryNode){.kind = QUERY_BARRIER, .columns = columns, .barrier = {input, view}};
}

/* The engine would apply the keys of a later join or sort to the rows before the LIMIT. */
static void enclose_limit(QueryNode *query, void *data)
{
    const Enclosing *enclosing = data;
    if (query != enclosing->root && query_is_limited(query))
        enclose(enclosing->build, query, query->columns, NULL);
}

void barriers_after_limits(Build *build, QueryNode *root)
{
    query_walk(root, &(Visitor){.query = enclose_limit,
                                .data = &(Enclosing){.build = build, .root = root}});
}

static void enclose_view(Source *source, void *data)
{
    const Enclosing *enclosing = data;
    if (source->kind != SOURCE_VIEW)
        return;
    /* Its trial is needed either way, so then a copy is enclosed, which is not in the tree. */
    QueryNode *query =
        source == enclosing->exposed ? build_copy(enclosing->build, *source->query) : source->query;
    enclose(enclosing->build, query, source->columns, source);
    if (!source->view.is_nested)
        g_ptr_array_add(enclosing->outermost, query);
}

GPtrArray *barriers_around_views(Build *build, QueryNode *root)
{
    Enclosing enclosing = {build, root, g_ptr_array_new(), exposure_find_harmless(root)};
    query_walk(root, &(Visitor){.source = enclose_view, .data = &enclosing});
    return enclosing.outermost;
}
