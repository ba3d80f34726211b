#include "sql/query/lineage/origins.h"

typedef struct {
    GHashTable *origins;
    const QueryNode *shared;
} Finder;

static void origin_free(void *data)
{
    Origin *origin = data;
    g_array_unref(origin->inputs);
    g_array_unref(origin->stored);
    g_free(origin);
}

static Origin *origin_of(const Finder *finder, const Expr *column)
{
    Origin *origin = g_hash_table_lookup(finder->origins, column);
    if (origin)
        return origin;
    origin = g_new(Origin, 1);
    *origin = (Origin){g_array_new(FALSE, FALSE, sizeof(Input)),
                       g_array_new(FALSE, FALSE, sizeof(Stored))};
    g_hash_table_insert(finder->origins, (Expr *)column, origin);
    return origin;
}

static void add_input(const Finder *finder, const Expr *column, const Expr *value, Bearing bearing)
{
    if (column && !value->is_constant)
        g_array_append_vals(origin_of(finder, column)->inputs, &(Input){value, bearing}, 1);
}

static void add_definitions(const Finder *finder, const GPtrArray *definitions)
{
    for (guint i = 0; definitions && i < definitions->len; i++) {
        const Definition *definition = definitions->pdata[i];
        add_input(finder, definition->column, definition->value, BEARING_IDENTITY);
    }
}

static void add_generator(const Finder *finder, const Generator *generator)
{
    if (generator)
        add_input(finder, generator->row, generator->rows, BEARING_TRANSFORMATION);
}

static void note_query(QueryNode *query, void *finder)
{
    if (query->kind == QUERY_SELECT) {
        const Select *select = &query->select;
        add_definitions(finder, select->groups ? select->groups->keys : NULL);
        add_definitions(finder, select->groups ? select->groups->aggregates : NULL);
        add_definitions(finder, select->first_windows);
        add_definitions(finder, select->windows);
        add_definitions(finder, select->items);
        add_generator(finder, select->generator);
    } else if (query->kind == QUERY_SET) {
        /* What EXCEPT takes away gives no value. */
        guint givers = g_str_has_prefix(query->set.word, "EXCEPT") ? 1 : query->set.operands->len;
        for (guint i = 0; i < givers; i++) {
            Exprs values = ((const SetOperand *)query->set.operands->pdata[i])->values;
            for (size_t j = 0; j < values.count; j++)
                add_input(finder, query->columns.at[j], values.at[j], BEARING_IDENTITY);
        }
    }
}

static void add_stored(const Finder *finder, Exprs columns, const Table *table)
{
    for (size_t i = 0; i < columns.count; i++) {
        const Column *column = i < table->columns->len ? table->columns->pdata[i] : NULL;
        g_array_append_vals(origin_of(finder, columns.at[i])->stored,
                            &(Stored){table, column ? column->name : NULL}, 1);
    }
}

static void note_source(Source *source, void *data)
{
    const Finder *finder = data;
    Exprs columns = source->columns;
    if (source->kind == SOURCE_SCAN) {
        add_stored(finder, columns, source->scan.table);
    } else if (origins_is_sealed(source)) {
        for (size_t i = 0; i < columns.count; i++)
            g_hash_table_remove(finder->origins, columns.at[i]);
        add_stored(finder, columns, source->view.table);
    } else if (origins_is_named_view(source)) {
        add_stored(finder, columns, source->view.table);
    } else if (source->kind == SOURCE_LATERAL) {
        add_generator(finder, &source->lateral.generator);
    } else if (source->kind == SOURCE_ENTRY) {
        const QueryNode *query = source->entry->query ? source->entry->query : finder->shared;
        for (size_t i = 0; i < columns.count; i++)
            add_input(finder, columns.at[i], origins_output(query, i), BEARING_IDENTITY);
    } else if (source->kind == SOURCE_VALUES) {
        for (guint row = 0; row < source->rows->len; row++)
            for (size_t i = 0; i < columns.count; i++)
                add_input(finder, columns.at[i], exprs_of(source->rows->pdata[row]).at[i],
                          BEARING_IDENTITY);
    }
}

GHashTable *origins_find(QueryNode *root, QueryNode *shared)
{
    Finder finder = {g_hash_table_new_full(NULL, NULL, NULL, origin_free), shared};
    const Visitor visitor = {note_query, note_source, &finder};
    if (shared)
        query_walk(shared, &visitor);
    query_walk(root, &visitor);
    return finder.origins;
}

const Expr *origins_output(const QueryNode *query, size_t place)
{
    return query->columns.count ? query->columns.at[place]
                                : ((const Definition *)query->select.items->pdata[place])->value;
}

bool origins_is_sealed(const Source *source)
{
    return source->kind == SOURCE_VIEW &&
           (source->view.table->policies || source->view.table->format != FORMAT_VIEW);
}

bool origins_is_named_view(const Source *source)
{
    return source->kind == SOURCE_VIEW && !source->view.is_nested;
}
