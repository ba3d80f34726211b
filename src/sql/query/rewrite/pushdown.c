/*
 * The tree is read from the scans up. Each query and source tells the origins of its columns: the
 * scanned columns that a condition on one of them restricts in the same way.
 */
#include "sql/query/rewrite/pushdown.h"

#include <string.h>

/* Each branch of a UNION adds origins. */
#define MAX_ORIGINS 256

enum {
    PADDED = 1,   /* an outer join fills it with NULLs, so dropping a row may add one */
    HIDDEN = 2,   /* it comes through the barrier of a view */
    FALLIBLE = 4, /* and that view can fail on a row */
    INDEXED = 8,  /* it is a column of a SYS view */
    SAMPLED =
        16, /* conditions choose what it is drawn from, so only those of its own select count */
};

typedef struct {
    guint scan;
    const char *name;
    unsigned marks;
} Origin;

/* From a column to an array of Origin. Each function below that gives one gives a new one. */
typedef GHashTable Origins;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Origins, g_hash_table_unref)

static Origins *read_query(GPtrArray *found, const QueryNode *query);
static Origins *read_source(GPtrArray *found, const Source *source);

static Origins *origins_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static void origins_add(Origins *origins, const Expr *column, const Origin *added, guint count)
{
    GArray *list = g_hash_table_lookup(origins, column);
    if (!list) {
        list = g_array_new(FALSE, FALSE, sizeof(Origin));
        g_hash_table_insert(origins, (Expr *)column, list);
    }
    g_array_append_vals(list, added, count);
}

/* Gives `column` up to `most` of the origins that `input` has in `from`. */
static void inherit(Origins *origins, const Expr *column, Origins *from, const Expr *input,
                    guint most)
{
    const GArray *list = g_hash_table_lookup(from, input);
    for (guint i = 0; list && i < MIN(list->len, most); i++)
        if (!(g_array_index(list, Origin, i).marks & SAMPLED))
            origins_add(origins, column, &g_array_index(list, Origin, i), 1);
}

static void mark(Origins *origins, unsigned marks)
{
    GHashTableIter each;
    void *list = NULL;
    for (g_hash_table_iter_init(&each, origins); g_hash_table_iter_next(&each, NULL, &list);)
        for (guint i = 0; i < ((GArray *)list)->len; i++)
            g_array_index((GArray *)list, Origin, i).marks |= marks;
}

static const Origin *origin_in(Origins *origins, const Expr *column, guint scan)
{
    const GArray *list = g_hash_table_lookup(origins, column);
    for (guint i = 0; list && i < list->len; i++)
        if (g_array_index(list, Origin, i).scan == scan)
            return &g_array_index(list, Origin, i);
    return NULL;
}

static const char *mirrored(const char *op)
{
    static const char *const pairs[][2] = {{"<", ">"}, {">", "<"}, {"<=", ">="}, {">=", "<="}};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        if (strcmp(op, pairs[i][0]) == 0)
            return pairs[i][1];
    return op;
}

static ColumnTest test_of(const Expr *condition)
{
    ExprKind kind = condition->kind;
    Exprs operands = condition->operands;
    if (kind == EXPR_COMPARE && operands.at[0]->is_constant && operands.at[1]->kind == EXPR_COLUMN)
        return (ColumnTest){mirrored(condition->text), {operands.at, 1}};
    const char *op = kind == EXPR_COMPARE || kind == EXPR_NULL_TEST ? condition->text
                     : kind == EXPR_IN                              ? "IN"
                     : kind == EXPR_BETWEEN                         ? "BETWEEN"
                                                                    : NULL;
    bool is_test = op && operands.at[0]->kind == EXPR_COLUMN;
    for (size_t i = 1; is_test && i < operands.count; i++)
        is_test = operands.at[i]->is_constant;
    return is_test ? (ColumnTest){op, {operands.at + 1, operands.count - 1}} : (ColumnTest){0};
}

/* Whether the condition is made of OR, = and IN alone. */
static bool list_choices(const Expr *condition, GPtrArray *choices)
{
    if (condition->kind == EXPR_CONNECT && g_str_equal(condition->text, "OR")) {
        for (size_t i = 0; i < condition->operands.count; i++)
            if (!list_choices(condition->operands.at[i], choices))
                return false;
        return true;
    }
    ColumnTest test = test_of(condition);
    for (size_t i = 0; i < test.values.count; i++)
        g_ptr_array_add(choices, (Expr *)test.values.at[i]);
    return g_strcmp0(test.op, "=") == 0 || g_strcmp0(test.op, "IN") == 0;
}

/* For a condition on one column that is not written as a test. */
static void suit_to_index(Pushdown *pushdown)
{
    pushdown->choices = g_ptr_array_new();
    if (list_choices(pushdown->condition, pushdown->choices))
        pushdown->test = (ColumnTest){"IN", exprs_of(pushdown->choices)};
    else
        pushdown->trend = trend_of(pushdown->condition);
}

static bool is_all_one(const GPtrArray *columns)
{
    for (guint i = 1; i < columns->len; i++)
        if (columns->pdata[i] != columns->pdata[0])
            return false;
    return true;
}

static void pushdown_free(void *data)
{
    Pushdown *pushdown = data;
    g_clear_pointer(&pushdown->choices, g_ptr_array_unref);
    g_ptr_array_unref(pushdown->columns);
    g_ptr_array_unref(pushdown->names);
    g_free(pushdown);
}

static void push_to_scan(GPtrArray *found, Origins *origins, Pushdown pushdown, bool is_harmless)
{
    const char *op = pushdown.test.op;
    bool rejects_null = op && strcmp(op, "IS NULL") != 0;
    unsigned obstacles = (rejects_null ? 0 : PADDED) | (op || is_harmless ? 0 : HIDDEN);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < pushdown.columns->len; i++) {
        const Origin *origin = origin_in(origins, pushdown.columns->pdata[i], pushdown.scan);
        if (!origin || origin->marks & obstacles)
            return;
        pushdown.passed_barrier |= origin->marks & HIDDEN;
        pushdown.partitions_only |= origin->marks & FALLIBLE;
        g_ptr_array_add(names, (char *)origin->name);
    }
    if (!op && is_all_one(pushdown.columns) &&
        origin_in(origins, pushdown.columns->pdata[0], pushdown.scan)->marks & INDEXED)
        suit_to_index(&pushdown);
    g_ptr_array_ref(pushdown.columns);
    pushdown.names = g_steal_pointer(&names);
    g_ptr_array_add(found, g_memdup2(&pushdown, sizeof pushdown));
}

/* The condition holds for every row of `origins` that counts. */
static void push(GPtrArray *found, Origins *origins, Predicate condition)
{
    for (guint i = 0; condition.conjuncts && i < condition.conjuncts->len; i++) {
        const Conjunct *part = condition.conjuncts->pdata[i];
        g_autoptr(GPtrArray) columns = part->value->is_volatile ? NULL : expr_columns(part->value);
        const GArray *list =
            columns && columns->len ? g_hash_table_lookup(origins, columns->pdata[0]) : NULL;
        for (guint j = 0; list && j < list->len; j++)
            push_to_scan(found, origins,
                         (Pushdown){.scan = g_array_index(list, Origin, j).scan,
                                    .condition = part->value,
                                    .columns = columns,
                                    .test = test_of(part->value),
                                    .copies = list->len},
                         part->is_harmless);
    }
}

static Origins *read_join(GPtrArray *found, const Join *join)
{
    Origins *left = read_source(found, join->left);
    g_autoptr(Origins) right = read_source(found, join->right);
    if (!join_keeps_left(join->kind))
        push(found, left, join->on);
    if (!join_keeps_right(join->kind))
        push(found, right, join->on);
    if (join_keeps_left(join->kind))
        mark(right, PADDED);
    if (join_keeps_right(join->kind))
        mark(left, PADDED);
    GHashTableIter each;
    void *column = NULL, *list = NULL;
    for (g_hash_table_iter_init(&each, right); g_hash_table_iter_next(&each, &column, &list);)
        g_hash_table_insert(left, column, g_array_ref(list));
    return left;
}

static Origins *read_scan(const Source *source)
{
    const Table *table = source->scan.table;
    Origins *origins = origins_new();
    for (guint i = 0; i < table->columns->len; i++) {
        Origin origin = {source->scan.index, ((Column *)table->columns->pdata[i])->name,
                         (table->location ? 0 : INDEXED) | (source->scan.is_sampled ? SAMPLED : 0)};
        origins_add(origins, source->columns.at[i], &origin, 1);
    }
    return origins;
}

/* An entry is computed once for all its uses, so only a sole use can restrict it. */
static Origins *read_entry(GPtrArray *found, const Source *source)
{
    Origins *origins = origins_new();
    if (source->entry->uses != 1)
        return origins;
    const QueryNode *query = source->entry->query;
    g_autoptr(Origins) own = read_query(found, query);
    for (size_t i = 0; i < source->columns.count; i++)
        inherit(origins, source->columns.at[i], own, query->columns.at[i], MAX_ORIGINS);
    return origins;
}

static Origins *read_source(GPtrArray *found, const Source *source)
{
    switch (source->kind) {
    case SOURCE_SCAN:
        return read_scan(source);
    case SOURCE_ENTRY:
        return read_entry(found, source);
    case SOURCE_SUBQUERY:
    case SOURCE_VIEW:
        return read_query(found, source->query);
    case SOURCE_JOIN:
        return read_join(found, &source->join);
    case SOURCE_LATERAL:
        return read_source(found, source->lateral.input);
    case SOURCE_ONE_ROW:
    case SOURCE_VALUES:
        break;
    }
    return origins_new();
}

static Origins *read_rows(GPtrArray *found, const Source *from, Predicate where)
{
    Origins *origins = read_source(found, from);
    push(found, origins, where);
    return origins;
}

/* The value before grouping that a condition on `value` may be applied to instead, or NULL. */
static const Expr *ungrouped(const Groups *groups, const Expr *value)
{
    for (guint i = 0; groups && !groups->sets->len && i < groups->keys->len; i++) {
        const Definition *key = groups->keys->pdata[i];
        if (key->column == value)
            return key->value;
    }
    return groups ? NULL : value;
}

/* A filter must not change what a window sees. */
static Origins *read_select(GPtrArray *found, const Select *select)
{
    g_autoptr(Origins) input = read_rows(found, select->from, select->where);
    if (select->windows)
        return origins_new();
    Origins *origins = select->keeps_input ? g_hash_table_ref(input) : origins_new();
    for (guint i = 0; i < select->items->len; i++) {
        const Definition *item = select->items->pdata[i];
        if (item->column)
            inherit(origins, item->column, input, ungrouped(select->groups, item->value),
                    MAX_ORIGINS);
    }
    return origins;
}

static Origins *read_set(GPtrArray *found, const QueryNode *query)
{
    Origins *origins = origins_new();
    for (guint i = 0; i < query->set.operands->len; i++) {
        const SetOperand *operand = query->set.operands->pdata[i];
        g_autoptr(Origins) own = read_query(found, operand->query);
        for (size_t j = 0; j < query->columns.count; j++)
            inherit(origins, query->columns.at[j], own, expr_unlabelled(operand->values.at[j]),
                    G_MAXUINT);
    }
    return origins;
}

static Origins *read_barrier(GPtrArray *found, const BarrierNode *barrier)
{
    Origins *origins = read_query(found, barrier->input);
    if (barrier->view)
        mark(origins, HIDDEN | (barrier->view->view.can_fail ? FALLIBLE : 0));
    return origins;
}

static Origins *read_body(GPtrArray *found, const QueryNode *query)
{
    switch (query->kind) {
    case QUERY_SELECT:
        return read_select(found, &query->select);
    case QUERY_SET:
        return read_set(found, query);
    case QUERY_BARRIER:
        return read_barrier(found, &query->barrier);
    case QUERY_MODIFICATION:
        return read_rows(found, query->modification.from, query->modification.where);
    case QUERY_MERGE:
        return read_join(found, &query->merge.join);
    }
    g_assert_not_reached();
}

/* For a query that no condition outside it can restrict. */
static void read_alone(GPtrArray *found, const QueryNode *query)
{
    g_hash_table_unref(read_query(found, query));
}

static Origins *read_query(GPtrArray *found, const QueryNode *query)
{
    for (guint i = 0; query->entries && i < query->entries->len; i++) {
        const Entry *entry = query->entries->pdata[i];
        if (entry->uses != 1)
            read_alone(found, entry->query);
    }
    for (guint i = 0; query->subqueries && i < query->subqueries->len; i++)
        read_alone(found, query->subqueries->pdata[i]);
    Origins *origins = read_body(found, query);
    if (query_is_limited(query))
        g_hash_table_remove_all(origins);
    return origins;
}

GPtrArray *pushdown_find(const QueryNode *root)
{
    GPtrArray *found = g_ptr_array_new_with_free_func(pushdown_free);
    read_alone(found, root);
    return found;
}
