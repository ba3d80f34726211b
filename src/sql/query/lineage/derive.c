#include "sql/query/lineage/derive.h"

#include "sql/query/lineage/origins.h"

/* Each column has a search of its own, and thousands may share one large expression. */
#define MAX_STEPS 2000000

typedef enum { STEP_VALUE, STEP_QUERY_ROWS, STEP_SOURCE_ROWS } StepKind;

typedef struct {
    StepKind kind;
    const void *node;
    Bearing bearing; /* of the node on the target */
} Step;

typedef struct {
    Derived derived;
    GHashTable *origins;
    json_t *sources;
    json_t *links;
    GHashTable *indexes; /* from a Table to its place in `sources`, plus 1 */
    GHashTable *linked;  /* the Tables that some link names */
    GPtrArray *read;     /* the Tables whose rows were met */
    size_t steps;
    bool is_cut;

    /* The search for one of the target's columns, or for its rows. */
    int place;
    GArray *pending;   /* of Step */
    GHashTable *seen;  /* from a node to a bit for each Bearing */
    GHashTable *found; /* from a source, column and dependency to its link */
} Search;

static void push(Search *search, StepKind kind, const void *node, Bearing bearing)
{
    guint seen = GPOINTER_TO_UINT(g_hash_table_lookup(search->seen, node));
    search->steps++;
    if (!node || seen & 1U << bearing)
        return;
    g_hash_table_insert(search->seen, (void *)node, GUINT_TO_POINTER(seen | 1U << bearing));
    g_array_append_vals(search->pending, &(Step){kind, node, bearing}, 1);
}

/* `value` may be NULL. */
static void follow(Search *search, const Expr *value, Bearing outer, Bearing inner)
{
    if (value && !value->is_constant)
        push(search, STEP_VALUE, value, bearing_through(outer, inner));
}

static void follow_all(Search *search, Exprs values, Bearing outer, Bearing inner)
{
    for (size_t i = 0; i < values.count; i++)
        follow(search, values.at[i], outer, inner);
}

static void follow_keys(Search *search, SortKeys keys, Bearing outer, Bearing inner)
{
    for (size_t i = 0; i < keys.count; i++)
        follow(search, keys.at[i].value, outer, inner);
}

static json_t *describe_source(const Search *search, const Table *table)
{
    if (search->derived.reads_path)
        return json_pack("{ss ss ss}", "database", "", "name", table->location, "type",
                         SOURCE_TYPE_PATH);
    return json_pack("{ss ss ss sb sI sI}", "database", table->database, "name", table->name,
                     "type", table->format == FORMAT_VIEW ? SOURCE_TYPE_VIEW : SOURCE_TYPE_TABLE,
                     "in_metastore", table->catalog == CATALOG_METASTORE, "id",
                     (json_int_t)(table->catalog == CATALOG_NATIVE ? table->id : 0), "session",
                     (json_int_t)table->session);
}

static int index_of(Search *search, const Table *table)
{
    if (!g_hash_table_contains(search->indexes, table)) {
        json_array_append_new(search->sources, describe_source(search, table));
        g_hash_table_insert(search->indexes, (Table *)table,
                            GSIZE_TO_POINTER(json_array_size(search->sources)));
    }
    return GPOINTER_TO_INT(g_hash_table_lookup(search->indexes, table)) - 1;
}

static void add_link(Search *search, Stored stored, Bearing bearing)
{
    int source = index_of(search, stored.table);
    g_autofree char *key = g_strdup_printf("%d %d %s", source, bearing_is_direct(bearing),
                                           stored.column ? stored.column : "");
    json_t *link = g_hash_table_lookup(search->found, key);
    if (link) {
        json_integer_set(json_object_get(link, "bearing"),
                         MAX(json_integer_of(link, "bearing"), bearing));
    } else if (json_array_size(search->links) == DERIVATION_MAX_LINKS) {
        search->is_cut = true;
    } else {
        link = json_pack("{si si ss? si}", "place", search->place, "source", source, "column",
                         stored.column, "bearing", (int)bearing);
        json_array_append_new(search->links, link);
        g_hash_table_insert(search->found, g_steal_pointer(&key), link);
        g_hash_table_add(search->linked, (Table *)stored.table);
    }
}

static void visit_column(Search *search, const Expr *column, Bearing bearing)
{
    const Origin *origin = g_hash_table_lookup(search->origins, column);
    for (guint i = 0; origin && i < origin->stored->len; i++)
        add_link(search, g_array_index(origin->stored, Stored, i), bearing);
    for (guint i = 0; origin && i < origin->inputs->len; i++) {
        Input input = g_array_index(origin->inputs, Input, i);
        follow(search, input.value, bearing, input.bearing);
    }
}

static void visit_value(Search *search, const Expr *value, Bearing bearing)
{
    const Aggregation *aggregation = value->kind == EXPR_CALL ? value->aggregation : NULL;
    Bearing own = aggregation ? BEARING_AGGREGATION
                  : value->kind == EXPR_RELABEL || value->kind == EXPR_SCALAR
                      ? BEARING_IDENTITY
                      : BEARING_TRANSFORMATION;
    follow_all(search, value->operands, bearing, own);
    if (value->kind == EXPR_COLUMN)
        visit_column(search, value, bearing);
    if (value->kind == EXPR_SCALAR || value->kind == EXPR_ANY)
        follow(search, origins_output(value->query, 0), bearing, own);
    if (value->kind == EXPR_SCALAR || value->kind == EXPR_ANY || value->kind == EXPR_EXISTS)
        push(search, STEP_QUERY_ROWS, value->query, bearing);
    if (aggregation)
        follow(search, aggregation->filter, bearing, BEARING_FILTER);
    if (aggregation && aggregation->over) {
        follow_all(search, aggregation->over->partitions, bearing, BEARING_WINDOW);
        follow_keys(search, aggregation->over->order, bearing, BEARING_WINDOW);
    }
}

static void visit_join(Search *search, const Join *join, Bearing bearing)
{
    follow(search, join->on.value, bearing, BEARING_JOIN);
    push(search, STEP_SOURCE_ROWS, join->left, bearing);
    push(search, STEP_SOURCE_ROWS, join->right, bearing);
}

static void visit_source_rows(Search *search, const Source *source, Bearing bearing)
{
    if (!origins_is_sealed(source))
        push(search, STEP_QUERY_ROWS, source->query, bearing);
    if (source->kind == SOURCE_SCAN)
        g_ptr_array_add(search->read, (Table *)source->scan.table);
    else if (origins_is_sealed(source) || origins_is_named_view(source))
        g_ptr_array_add(search->read, (Table *)source->view.table);
    else if (source->kind == SOURCE_JOIN)
        visit_join(search, &source->join, bearing);
    else if (source->kind == SOURCE_LATERAL)
        push(search, STEP_SOURCE_ROWS, source->lateral.input, bearing);
    else if (source->kind == SOURCE_ENTRY)
        push(search, STEP_QUERY_ROWS,
             source->entry->query ? source->entry->query : search->derived.shared, bearing);
}

static void visit_select_rows(Search *search, const Select *select, Bearing bearing)
{
    push(search, STEP_SOURCE_ROWS, select->from, bearing);
    follow(search, select->where.value, bearing, BEARING_FILTER);
    follow(search, select->having, bearing, BEARING_FILTER);
    follow(search, select->qualify, bearing, BEARING_FILTER);
    for (guint i = 0; select->groups && i < select->groups->keys->len; i++)
        follow(search, ((const Definition *)select->groups->keys->pdata[i])->value, bearing,
               BEARING_GROUP_BY);
}

static void visit_set_rows(Search *search, const SetOperation *set, Bearing bearing)
{
    for (guint i = 0; i < set->operands->len; i++) {
        const SetOperand *operand = set->operands->pdata[i];
        push(search, STEP_QUERY_ROWS, operand->query, bearing);
        if (!g_str_has_prefix(set->word, "UNION"))
            follow_all(search, operand->values, bearing, BEARING_FILTER);
    }
}

static void visit_query_rows(Search *search, const QueryNode *query, Bearing bearing)
{
    if (query_is_limited(query))
        follow_keys(search, query->order, bearing, BEARING_SORT);
    switch (query->kind) {
    case QUERY_SELECT:
        visit_select_rows(search, &query->select, bearing);
        break;
    case QUERY_SET:
        visit_set_rows(search, &query->set, bearing);
        break;
    case QUERY_BARRIER:
        push(search, STEP_QUERY_ROWS, query->barrier.input, bearing);
        break;
    case QUERY_MODIFICATION:
        push(search, STEP_SOURCE_ROWS, query->modification.from, bearing);
        follow(search, query->modification.where.value, bearing, BEARING_FILTER);
        break;
    case QUERY_MERGE:
        visit_join(search, &query->merge.join, bearing);
        for (guint i = 0; i < query->merge.actions->len; i++)
            follow(search, ((const MergeAction *)query->merge.actions->pdata[i])->test, bearing,
                   BEARING_FILTER);
        break;
    }
}

/* A column that a change leaves as it is has no new source. */
static void follow_assigned(Search *search, Exprs row, const OldRow *old)
{
    if (row.count && row.at[search->place] != old->columns.at[search->place])
        follow(search, row.at[search->place], BEARING_IDENTITY, BEARING_IDENTITY);
}

static void begin(Search *search, int place)
{
    const QueryNode *root = search->derived.root;
    search->place = place;
    g_hash_table_remove_all(search->seen);
    g_hash_table_remove_all(search->found);
    if (place == ALL_ROWS)
        push(search, STEP_QUERY_ROWS, root, BEARING_IDENTITY);
    else if (root->kind == QUERY_MODIFICATION)
        follow_assigned(search, root->modification.row, &root->modification.old);
    else if (root->kind != QUERY_MERGE)
        follow(search, origins_output(root, (size_t)place), BEARING_IDENTITY, BEARING_IDENTITY);
    else
        for (guint i = 0; i < root->merge.actions->len; i++)
            follow_assigned(search, ((const MergeAction *)root->merge.actions->pdata[i])->row,
                            &root->merge.old);
}

static void run(Search *search)
{
    GArray *pending = search->pending;
    while (pending->len && !(search->is_cut |= search->steps > MAX_STEPS)) {
        Step step = g_array_index(pending, Step, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        if (step.kind == STEP_VALUE)
            visit_value(search, step.node, step.bearing);
        else if (step.kind == STEP_QUERY_ROWS)
            visit_query_rows(search, step.node, step.bearing);
        else
            visit_source_rows(search, step.node, step.bearing);
    }
}

/* As in count(*), a table may count only by having rows. */
static void link_bare_tables(Search *search)
{
    begin(search, ALL_ROWS);
    for (guint i = 0; i < search->read->len; i++)
        if (!g_hash_table_contains(search->linked, search->read->pdata[i]))
            add_link(search, (Stored){search->read->pdata[i], NULL}, BEARING_FILTER);
}

json_t *derive(Derived derived)
{
    g_autoptr(GHashTable) origins = origins_find(derived.root, derived.shared);
    g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Step));
    Search search = {.derived = derived,
                     .origins = origins,
                     .sources = json_array(),
                     .links = json_array(),
                     .indexes = indexes,
                     .linked = linked,
                     .read = read,
                     .pending = pending,
                     .seen = seen,
                     .found = found};
    for (int place = ALL_ROWS; place < (int)derived.width && !search.is_cut; place++) {
        begin(&search, place);
        run(&search);
    }
    link_bare_tables(&search);
    return json_pack("{so so sb}", "sources", search.sources, "links", search.links, "is_cut",
                     search.is_cut);
}
