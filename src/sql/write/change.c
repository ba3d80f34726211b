#include "sql/write/change.h"

#include <string.h>

#include "sql/query/bind/named.h"
#include "sql/query/bind/source.h"
#include "sql/query/bind/term.h"
#include "sql/write/assign.h"

/* The rows that an UPDATE or a DELETE looks at. */
typedef struct {
    ChangedRows changed;
    const Relation *source;
} Candidates;

Relation *change_scan_target(Write *write, ChangedRows *changed)
{
    Relation *rows = named_changed_rows(write->binder, write->table, changed);
    for (guint i = 0; rows && i < rows->fields->len; i++)
        ((Field *)rows->fields->pdata[i])->table = write->alias;
    return rows;
}

GPtrArray *change_old_row(const Write *write, const ChangedRows *changed)
{
    GPtrArray *row = binder_list(write->binder);
    for (guint i = 0; i < write->table->columns->len; i++)
        g_ptr_array_add(row, (Expr *)changed->row.columns.at[i]);
    return row;
}

bool change_read_value(Write *write, const Scope *scope, const char *followers, guint place,
                       GPtrArray *row)
{
    Reader *reader = &write->reader;
    const json_t *node = reader_parse_term(reader, reader_take_until(reader, followers));
    const Column *column = target_column(write, place);
    row->pdata[place] = node ? (Expr *)assign_term(write, scope, node, column) : NULL;
    return row->pdata[place] != NULL;
}

bool change_read_assignments(Write *write, const Scope *scope, const char *followers,
                             GPtrArray *row)
{
    Reader *reader = &write->reader;
    g_autoptr(GArray) places = places_new();
    const char *ends = build_text(&write->binder->build, ", %s", followers);
    do {
        if (!target_read_column(write, places) || !reader_expect(reader, "=") ||
            !change_read_value(write, scope, ends, g_array_index(places, guint, places->len - 1),
                               row))
            return false;
    } while (reader_accept(reader, ","));
    return true;
}

/* Collects the tables of a FROM that are called `name`. */
static void find_tables(const json_t *node, const char *name, GPtrArray *found)
{
    if (json_text_is(node, "type", "JOIN")) {
        find_tables(parsed_child(node, "left"), name, found);
        find_tables(parsed_child(node, "right"), name, found);
    } else if (json_text_is(node, "type", "BASE_TABLE")) {
        const char *alias = parsed_name_of(node, "alias");
        if (g_strcmp0(alias ? alias : parsed_name_of(node, "table_name"), name) == 0)
            g_ptr_array_add(found, (json_t *)node);
    }
}

/* In Impala, the name after UPDATE or DELETE picks one of the tables that FROM joins. */
static bool pick_table(const Write *write, const json_t *from, TableName *name,
                       ChangedRows *changed)
{
    const Reader *reader = &write->reader;
    GPtrArray *found = binder_list(write->binder);
    find_tables(from, write->alias, found);
    changed->node = found->len == 1 ? found->pdata[0] : NULL;
    const char *database = parsed_name_of(changed->node, "schema_name");
    TableName written = *name;
    name->database = database ? database : write->binder->build.facts.database;
    name->name = parsed_name_of(changed->node, "table_name");
    if (!name->name)
        return reader_fail(reader, name->at, ERR_INVALID,
                           "with FROM, %s must be the name or alias of exactly one of its tables",
                           write->alias);
    bool is_qualified = reader_is(reader, name->at + 1, ".");
    bool may_be_alias = !is_qualified && strcmp(written.name, write->alias) == 0;
    bool agrees = strcmp(written.name, name->name) == 0 &&
                  (!is_qualified || strcmp(written.database, name->database) == 0);
    return may_be_alias || agrees ||
           reader_fail(reader, name->at, ERR_INVALID, "in FROM, %s is another table", write->alias);
}

static const Relation *open_join(Write *write, TableName name, Privileges needed,
                                 ChangedRows *changed)
{
    Reader *reader = &write->reader;
    const json_t *from = reader_parse_source(reader, reader_take_until(reader, "where"));
    if (!from || !pick_table(write, from, &name, changed) || !target_open(write, name, needed))
        return NULL;
    write->binder->changed = changed;
    const Relation *source = source_bind(write->binder, NULL, from);
    write->binder->changed = NULL;
    if (!source || (changed->first && g_ptr_array_find(source->fields, changed->first, NULL)))
        return source;
    reader_fail(reader, name.at, ERR_INVALID, "this FROM does not give the present rows of %s",
                write->alias);
    return NULL;
}

static bool open_candidates(Write *write, TableName name, Privileges needed, Candidates *candidates)
{
    *candidates = (Candidates){0};
    needed |= PRIVILEGE_SELECT;
    if (reader_accept(&write->reader, "FROM"))
        candidates->source = open_join(write, name, needed, &candidates->changed);
    else if (target_open(write, name, needed))
        candidates->source = change_scan_target(write, &candidates->changed);
    return candidates->source != NULL;
}

/* Reads the rest of the statement. */
static bool read_where(Write *write, const Candidates *candidates, const GPtrArray *row,
                       bool inserts)
{
    Reader *reader = &write->reader;
    QueryNode query = {.kind = QUERY_MODIFICATION,
                       .modification = {.from = candidates->source->source,
                                        .is_joined = candidates->changed.node != NULL,
                                        .old = candidates->changed.row,
                                        .inserts = inserts,
                                        .row = exprs_of(row)}};
    if (reader_accept(reader, "WHERE")) {
        Scope scope = {.fields = candidates->source->fields, .clause = "WHERE"};
        const json_t *node = reader_parse_term(reader, reader_take_until(reader, ""));
        if (!node || !term_predicate(write->binder, &scope, node, &query.modification.where))
            return false;
    } else if (reader_token(reader, reader->at).kind != TOKEN_END) {
        return reader_expected(reader, "WHERE or the end of the statement");
    }
    return target_plan(write, WRITE_ROWS, build_copy(&write->binder->build, query));
}

bool change_bind_update(Write *write)
{
    Reader *reader = &write->reader;
    TableName name;
    if (!reader_expect(reader, "UPDATE") || !target_read_name(write, &name) ||
        !target_read_alias(write, "set where") || !reader_expect(reader, "SET"))
        return false;
    /* The assignments may use the tables of the FROM that follows them. */
    Span assignments = reader_take_until(reader, "from where");
    Candidates candidates;
    if (!open_candidates(write, name, PRIVILEGE_UPDATE, &candidates))
        return false;
    guint rest = reader->at;
    Scope scope = {.fields = candidates.source->fields, .clause = "SET"};
    GPtrArray *row = change_old_row(write, &candidates.changed);
    reader->at = assignments.first;
    if (!change_read_assignments(write, &scope, "from where", row))
        return false;
    reader->at = rest;
    return read_where(write, &candidates, row, true);
}

bool change_bind_delete(Write *write)
{
    Reader *reader = &write->reader;
    if (!reader_expect(reader, "DELETE"))
        return false;
    bool may_join = !reader_accept(reader, "FROM");
    TableName name;
    if (!target_read_name(write, &name) ||
        !target_read_alias(write, "from where using limit order partition"))
        return false;
    if (!may_join && reader_sees(reader, "from")) {
        reader_expected(reader, "WHERE or the end of the statement");
        return false;
    }
    Candidates candidates;
    return open_candidates(write, name, PRIVILEGE_DELETE, &candidates) &&
           read_where(write, &candidates, target_empty_row(write), false);
}
