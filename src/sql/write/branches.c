#include "sql/write/branches.h"

#include "base/text.h"
#include "sql/query/bind/source.h"
#include "sql/query/bind/with.h"
#include "sql/query/passes.h"

#define MAX_INSERTS 500
/* The name of the entry of WITH that stands for a shared FROM. */
#define SHARED_NAME "the rows of from"
#define AFTER_LATERAL_VIEWS                                                                        \
    "where group having window qualify order sort distribute cluster limit insert"

Head branches_read_head(Reader *reader)
{
    if (reader_sees(reader, "insert"))
        return (Head){0};
    Span with = reader_take_until(reader, "from insert");
    return (Head){with, reader_take_until(reader, "insert"), false};
}

guint branches_count(Reader *reader, Head head)
{
    guint first = reader->at;
    guint count = 0;
    do {
        if (count && head.from.first == head.from.end)
            return reader_fail(reader, reader->at, ERR_SYNTAX,
                               "syntax error: several INSERTs need a FROM before the first");
        if (++count > MAX_INSERTS)
            return reader_fail(reader, reader->at, ERR_LIMIT, "a statement has at most %d INSERTs",
                               MAX_INSERTS);
        reader_accept(reader, "INSERT");
        reader_take_until(reader, "insert");
    } while (reader_sees(reader, "insert"));
    reader->at = first;
    return count;
}

bool branches_check_last(const Write *write, guint at)
{
    const WriteSpec *last = write->plan;
    const Table *table = last->table;
    const GPtrArray *writes = write->binder->result->writes;
    bool is_named = !table->partition_keys || last->static_partition;
    for (guint i = 0; table->format != FORMAT_ICEBERG && is_named && i + 1 < writes->len; i++) {
        const WriteSpec *other = writes->pdata[i];
        if (last->kind == WRITE_OVERWRITE && other->kind == WRITE_OVERWRITE &&
            g_str_equal(other->table->location, table->location) &&
            (!last->static_partition ||
             json_equal(other->static_partition, last->static_partition)))
            return reader_fail(&write->reader, at, ERR_INVALID,
                               "the same files would be overwritten twice");
    }
    return true;
}

static bool is_volatile(const Expr *value)
{
    return value && value->is_volatile;
}

static bool has_volatile(const GPtrArray *definitions)
{
    for (guint i = 0; definitions && i < definitions->len; i++)
        if (is_volatile(((Definition *)definitions->pdata[i])->value))
            return true;
    return false;
}

/* Ties are broken by chance, in a window and before a LIMIT. */
static void note_query(QueryNode *query, void *may_differ)
{
    const Select *select = query->kind == QUERY_SELECT ? &query->select : NULL;
    const Groups *groups = select ? select->groups : NULL;
    *(bool *)may_differ |=
        query_is_limited(query) ||
        (select && (select->windows || has_volatile(select->items) ||
                    is_volatile(select->where.value) || is_volatile(select->having) ||
                    (select->generator && is_volatile(select->generator->rows)))) ||
        (groups && (has_volatile(groups->keys) || has_volatile(groups->aggregates)));
}

static void note_source(Source *source, void *data)
{
    bool *may_differ = data;
    *may_differ |= (source->kind == SOURCE_SCAN && source->scan.is_sampled) ||
                   (source->kind == SOURCE_JOIN && is_volatile(source->join.on.value)) ||
                   (source->kind == SOURCE_LATERAL && is_volatile(source->lateral.generator.rows));
    for (guint i = 0; source->kind == SOURCE_VALUES && i < source->rows->len; i++) {
        Exprs row = exprs_of(source->rows->pdata[i]);
        for (size_t j = 0; j < row.count; j++)
            *may_differ |= is_volatile(row.at[j]);
    }
}

/* The names from the cursor on, or NULL if a star or a pattern may mean any column. */
static GHashTable *list_names(const Reader *reader)
{
    if (reader->binder->build.facts.manner.regex_names)
        return NULL;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = reader->at; i + 1 < reader->tokens->len; i++) {
        Token token = reader_token(reader, i);
        if (reader_is(reader, i, "*") &&
            reader_is(reader, i - 1, "select distinct all straight_join , . (") &&
            !reader_is(reader, i - 2, "count"))
            return NULL;
        if (token.kind != TOKEN_WORD && token.kind != TOKEN_QUOTED_NAME &&
            token.kind != TOKEN_STRING)
            continue;
        g_autofree char *name = token.kind == TOKEN_STRING
                                    ? g_strndup(token.text + 1, token.length - 2)
                                    : token_name(token);
        g_hash_table_add(names, text_fold(name));
    }
    return g_steal_pointer(&names);
}

/* Those that a branch may read, and at least one. */
static GPtrArray *needed_fields(Write *write, const GPtrArray *fields)
{
    g_autoptr(GHashTable) names = list_names(&write->reader);
    GPtrArray *needed = binder_list(write->binder);
    for (guint i = 0; i < fields->len; i++) {
        Field *field = fields->pdata[i];
        if (!names || g_hash_table_contains(names, field->name) ||
            (!needed->len && i == fields->len - 1))
            g_ptr_array_add(needed, field);
    }
    return needed;
}

/* A select of those fields, which it sets. */
static QueryNode *bind_head(Write *write, const Head *head, GPtrArray **fields)
{
    Binder *binder = write->binder;
    Splice splices[] = {{"", head->with}, {"SELECT NULL", head->from}};
    const json_t *root = reader_parse(&write->reader, splices, G_N_ELEMENTS(splices));
    WithEntry *visible = binder->script->entries;
    const GPtrArray *entries = root ? with_bind(binder, NULL, root) : NULL;
    const Relation *from =
        entries ? source_bind(binder, NULL, parsed_child(root, "from_table")) : NULL;
    binder->script->entries = visible;
    if (!from)
        return NULL;
    *fields = needed_fields(write, from->fields);
    QueryNode *query = binder_select(binder, from->source, binder_values(binder, *fields));
    query->entries = entries->len ? (GPtrArray *)entries : NULL;
    query->subqueries = binder->subqueries;
    binder->subqueries = binder_list(binder);
    return query;
}

bool branches_share(Write *write, Head *head)
{
    Binder *binder = write->binder;
    GPtrArray *fields = NULL;
    QueryNode *query = bind_head(write, head, &fields);
    if (!query)
        return false;
    query_walk(query, &(Visitor){note_query, note_source, &head->is_shared});
    if (!head->is_shared) {
        g_ptr_array_set_size(binder->result->scans, 0);
        return true;
    }
    write->shared = query;
    /* With two uses, no filter is passed into its query. */
    WithEntry entry = {.name = SHARED_NAME, .node.uses = 2, .fields = fields};
    binder->script->entries = build_copy(&binder->build, entry);
    return passes_run(binder, query, write->reader.source);
}

/* Hive has them after the select list. They are empty at its end if there are none. */
static Span find_lateral_views(Reader *reader, Span body)
{
    guint at = reader->at;
    Span views = {body.end, body.end};
    for (reader->at = body.first; reader->at < views.first; reader->at++) {
        reader_take_until(reader, "lateral from insert");
        if (!reader_sees(reader, "lateral"))
            break;
        if (reader_is(reader, reader->at + 1, "view"))
            views = reader_take_until(reader, AFTER_LATERAL_VIEWS);
    }
    reader->at = at;
    return views;
}

static bool has_subquery(const Reader *reader, Span body)
{
    for (guint i = body.first + 1; i < body.end; i++)
        if (reader_is(reader, i, "select"))
            return true;
    return false;
}

const json_t *branches_parse(Reader *reader, Head head, Span body)
{
    Span none = {body.first, body.first};
    Splice with = {"", head.is_shared && !has_subquery(reader, body) ? none : head.with};
    Splice from =
        head.is_shared ? (Splice){"FROM `" SHARED_NAME "`", none} : (Splice){"", head.from};
    if (head.from.end && !reader_is(reader, body.first, "select")) {
        Splice nested[] = {with, from, {"SELECT * FROM (", body}, {") q", {body.end, body.end}}};
        return reader_parse(reader, nested, G_N_ELEMENTS(nested));
    }
    Span views = find_lateral_views(reader, body);
    Splice splices[] = {
        with, from, {"", views}, {"", {body.first, views.first}}, {"", {views.end, body.end}}};
    return reader_parse(reader, splices, G_N_ELEMENTS(splices));
}
