#include "sql/query/bind/with.h"

#include "sql/query/bind/query.h"

#define MAX_FORWARD_CHAIN 100

typedef struct {
    const char *name;
    const json_t *aliases;
    const json_t *query;
    enum { WAITING, BEING_PLACED, PLACED } state;
} Written;

typedef struct {
    GHashTable *by_name;
    GPtrArray *placed;
    int depth;
} Placing;

static const json_t *entries_of(const json_t *query)
{
    return parsed_child(parsed_child(query, "cte_map"), "map");
}

bool with_stands_before(const json_t *query)
{
    return json_array_size(entries_of(query)) > 0;
}

static bool add_written(Binder *binder, GPtrArray *list, const char *name, const json_t *aliases,
                        const json_t *statement)
{
    Written entry = {name, aliases, parsed_child(statement, "node"), WAITING};
    g_ptr_array_add(list, build_copy(&binder->build, entry));
    return name || binder_refuse(binder, NULL, "a keyword as a name, without backticks,");
}

/* `items` are those of FORM_ENTRIES. */
static bool read_listed(Binder *binder, const json_t *items, GPtrArray *list)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(items); i += 2) {
        const json_t *head = json_array_get(items, i), *body = json_array_get(items, i + 1);
        const char *name = parsed_child(head, "function_name")
                               ? parsed_name_of(head, "function_name")
                               : parsed_name(parsed_at(head, "column_names", 0));
        if (name && !g_hash_table_add(names, (char *)name))
            return binder_fail(binder, head, ERR_SYNTAX, "Duplicate CTE name \"%s\"", name);
        if (!json_text_is(body, "subquery_type", "SCALAR"))
            return binder_fail(binder, head, ERR_SYNTAX, "syntax error: expected a query after AS");
        json_t *aliases = json_array();
        json_array_append_new(binder->documents, aliases);
        for (size_t j = 0; j < parsed_count(head, "children"); j++)
            json_array_append(
                aliases, (json_t *)parsed_at(parsed_at(head, "children", j), "column_names", 0));
        if (!add_written(binder, list, name, aliases, parsed_child(body, "subquery")))
            return false;
    }
    return true;
}

static bool read_entry(Binder *binder, const json_t *node, GPtrArray *list)
{
    const json_t *value = parsed_child(node, "value");
    const json_t *statement = parsed_child(value, "query");
    if (json_text_is(node, "key", FORM_ENTRIES))
        return read_listed(binder, parsed_child(parsed_child(statement, "node"), "select_list"),
                           list);
    return add_written(binder, list, parsed_name_of(node, "key"), parsed_child(value, "aliases"),
                       statement);
}

static void list_read(GHashTable *by_name, const json_t *node, GPtrArray *read)
{
    const char *name = parsed_name_of(node, "table_name");
    Written *entry =
        name && !parsed_name_of(node, "schema_name") ? g_hash_table_lookup(by_name, name) : NULL;
    if (entry)
        g_ptr_array_add(read, entry);
    for (size_t i = 0; i < json_array_size(node); i++)
        list_read(by_name, json_array_get(node, i), read);
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach ((json_t *)node, key, member)
        list_read(by_name, member, read);
}

/* False if entries name each other in a circle. */
static bool place(Placing *placing, Written *entry)
{
    if (entry->state != WAITING || placing->depth == MAX_FORWARD_CHAIN)
        return entry->state == PLACED;
    entry->state = BEING_PLACED;
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    list_read(placing->by_name, entry->query, read);
    placing->depth++;
    for (guint i = 0; i < read->len; i++)
        if (read->pdata[i] != entry && !place(placing, read->pdata[i]))
            return false;
    placing->depth--;
    entry->state = PLACED;
    g_ptr_array_add(placing->placed, entry);
    return true;
}

/* In Hive an entry may read a later one. It refuses a circle, where such a name here is a table's.
 */
static GPtrArray *in_order_of_need(Binder *binder, GPtrArray *written)
{
    if (written->len < 2 || binder->build.facts.manner.dialect != DIALECT_HIVE)
        return written;
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < written->len; i++)
        g_hash_table_insert(by_name, (char *)((Written *)written->pdata[i])->name,
                            written->pdata[i]);
    Placing placing = {by_name, binder_list(binder), 0};
    for (guint i = 0; i < written->len; i++)
        if (!place(&placing, written->pdata[i]))
            return written;
    return placing.placed;
}

/* It comes into scope after its own text. */
static bool bind_entry(Binder *binder, const Scope *outer, const Written *written,
                       GPtrArray *entries)
{
    size_t terms = binder->terms;
    const Relation *query = query_bind(binder, outer, written->query);
    if (!query || !query_rename(binder, query->fields, written->aliases, written->name))
        return false;
    WithEntry *entry = build_new(&binder->build, WithEntry, 1);
    entry->name = written->name;
    entry->fields = query->fields;
    entry->node = (Entry){.query = query->query, .number = binder->build.names++};
    /* It counts at each use instead. */
    entry->terms = binder->terms - terms;
    binder->terms = terms;
    entry->previous = binder->script->entries;
    binder->script->entries = entry;
    g_ptr_array_add(entries, &entry->node);
    return true;
}

GPtrArray *with_bind(Binder *binder, const Scope *outer, const json_t *query)
{
    GPtrArray *written = binder_list(binder);
    for (size_t i = 0; i < json_array_size(entries_of(query)); i++)
        if (!read_entry(binder, json_array_get(entries_of(query), i), written))
            return NULL;
    written = in_order_of_need(binder, written);
    GPtrArray *entries = binder_list(binder);
    for (guint i = 0; i < written->len; i++)
        if (!bind_entry(binder, outer, written->pdata[i], entries))
            return NULL;
    return entries;
}
