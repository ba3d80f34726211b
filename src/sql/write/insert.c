#include "sql/write/insert.h"

#include "base/text.h"
#include "sql/query/bind/query.h"
#include "sql/query/function/call.h"
#include "sql/write/assign.h"
#include "sql/write/branches.h"
#include "sql/write/constraints.h"
#include "sql/write/directory.h"
#include "sql/write/partition.h"
#include "table/declaration.h"

#define QUERY_STARTS "select with from values ("

typedef struct {
    Write *write;
    Head head;
    Span body;      /* the query after the table */
    GArray *places; /* of the columns that the query fills, in its order */
    GPtrArray *row; /* of Expr, for each of the table's columns */
    bool fills_new_table;
} Insert;

static const Column *filled_column(const Insert *insert, guint index)
{
    return target_column(insert->write, g_array_index(insert->places, guint, index));
}

static bool check_width(const Insert *insert, guint width, guint at, const char *giver)
{
    const Write *write = insert->write;
    guint wanted = insert->places->len;
    if (width == wanted)
        return true;
    GPtrArray *names = binder_list(write->binder);
    for (guint i = 0; i < wanted; i++)
        g_ptr_array_add(names, filled_column(insert, i)->name);
    return reader_fail(&write->reader, at, ERR_INVALID,
                       "%s has %u column%s, and %s.%s takes %u here: (%.300s)", giver, width,
                       width == 1 ? "" : "s", write->table->database, write->table->name, wanted,
                       (char *)build_keep(&write->binder->build, text_join(names, ", ")));
}

static QueryNode *select_row(const Insert *insert, Source *from)
{
    return binder_select(insert->write->binder, from, exprs_of(insert->row));
}

static bool shape_directory(const Insert *insert, const GPtrArray *fields)
{
    for (guint place = 0; place < fields->len; place++)
        g_array_append_val(insert->places, place);
    g_ptr_array_set_size(insert->row, (int)fields->len);
    return directory_take_columns(insert->write, fields) ||
           reader_locate(&insert->write->reader, insert->body.first);
}

/* OpenCSVSerde spells the values of a new table's query itself, and not as CAST does. */
static const Expr *as_written(const Insert *insert, const Expr *value, const Column *column)
{
    Build *build = &insert->write->binder->build;
    DataType from = value->type;
    bool has_zeros = from.kind == TYPE_DECIMAL && from.scale;
    if (!insert->fills_new_table || column->type.kind != TYPE_STRING ||
        (!has_zeros && from.kind != TYPE_BOOLEAN) ||
        declaration_serde(insert->write->table) != &formats[FORMAT_CSV])
        return value;
    const Expr *text = expr_cast(build, value, column->type);
    Call trim = {.name = "regexp_replace",
                 .arguments = EXPRS(text, expr_literal(build, column->type, "[.]?0*$"),
                                    expr_literal(build, column->type, ""))};
    Call lower = {.name = "lower", .arguments = EXPRS(text)};
    return function_call_as_hive(build, has_zeros ? &trim : &lower);
}

static QueryNode *fit_query(const Insert *insert, const json_t *root)
{
    Binder *binder = insert->write->binder;
    const Relation *query = root ? query_bind(binder, NULL, root) : NULL;
    if (!query || (insert->write->directory && !shape_directory(insert, query->fields)) ||
        !check_width(insert, query->fields->len, insert->body.first, "the query"))
        return NULL;
    for (guint i = 0; i < query->fields->len; i++) {
        const Field *field = query->fields->pdata[i];
        const Column *column = filled_column(insert, i);
        const Expr *value = as_written(insert, field->value, column);
        value = value ? assign_cell(insert->write, value, column) : NULL;
        if (!value) {
            binder_locate(binder, query->has_star ? NULL : parsed_at(root, "select_list", i));
            reader_locate(&insert->write->reader, insert->body.first);
            return NULL;
        }
        insert->row->pdata[g_array_index(insert->places, guint, i)] = (Expr *)value;
    }
    return select_row(insert, binder_subquery(binder, query->query));
}

/* Moves over the brackets at the cursor, and counts what they hold. 0 if they are not whole. */
static guint count_members(Reader *reader)
{
    guint count = 0;
    if (!reader_accept(reader, "("))
        return 0;
    do {
        Span member = reader_take_until(reader, ", )");
        if (member.first == member.end)
            return 0;
        count++;
    } while (reader_accept(reader, ","));
    return reader_accept(reader, ")") ? count : 0;
}

/* Whether the span is rows and nothing else. `odd` is set to the first that has another width. */
static bool holds_rows(Reader *reader, Span span, guint width, guint *odd)
{
    reader->at = span.first;
    *odd = 0;
    do {
        guint start = reader->at;
        guint count = count_members(reader);
        if (!count)
            return false;
        if (count != width && !*odd)
            *odd = start;
    } while (reader_accept(reader, ","));
    return reader->at == span.end;
}

/* Each value goes straight to its column's type, as a type common to all rows could change it. */
static QueryNode *fit_values(const Insert *insert, Span rows)
{
    Binder *binder = insert->write->binder;
    const json_t *root = reader_parse(&insert->write->reader, &(Splice){"VALUES", rows}, 1);
    if (!root)
        return NULL;
    const json_t *table = parsed_child(root, "from_table");
    Scope scope = {.fields = binder_list(binder), .clause = "VALUES"};
    GPtrArray *lists = binder_list(binder);
    for (size_t i = 0; i < parsed_count(table, "values"); i++) {
        GPtrArray *values = binder_list(binder);
        for (guint j = 0; j < insert->places->len; j++) {
            const json_t *node = json_array_get(parsed_at(table, "values", i), j);
            const Expr *value = assign_term(insert->write, &scope, node, filled_column(insert, j));
            if (!value)
                return NULL;
            g_ptr_array_add(values, (Expr *)value);
        }
        g_ptr_array_add(lists, values);
    }
    GPtrArray *fields = binder_list(binder);
    for (guint i = 0; i < insert->places->len; i++) {
        const Column *column = filled_column(insert, i);
        const Expr *value = expr_column(&binder->build, column->name, column->type);
        binder_field(binder, fields, (Field){.name = column->name, .value = value});
        insert->row->pdata[g_array_index(insert->places, guint, i)] = (Expr *)value;
    }
    Source source = {
        .kind = SOURCE_VALUES, .columns = binder_values(binder, fields), .rows = lists};
    return select_row(insert, build_copy(&binder->build, source));
}

static const json_t *parse_query(const Insert *insert)
{
    return branches_parse(&insert->write->reader, insert->head, insert->body);
}

static QueryNode *bind_body(const Insert *insert)
{
    Reader *reader = &insert->write->reader;
    Span rows = {insert->body.first + 1, insert->body.end};
    guint width = insert->places->len;
    guint odd = 0;
    if (insert->head.from.end || insert->write->directory ||
        !reader_is(reader, insert->body.first, "values") || !holds_rows(reader, rows, width, &odd))
        return fit_query(insert, parse_query(insert));
    /* Impala allows one more pair of brackets around all the rows. In Hive those are structs. */
    Span inner = {rows.first + 1, rows.end - 1};
    guint odd_inner = 0;
    if ((odd || (width > 1 && filled_column(insert, 0)->type.kind != TYPE_STRUCT)) &&
        holds_rows(reader, inner, width, &odd_inner) && !odd_inner)
        return fit_values(insert, inner);
    if (!odd)
        return fit_values(insert, rows);
    reader->at = odd;
    check_width(insert, count_members(reader), odd, "this row");
    return NULL;
}

/* Impala's, such as [noshuffle]. Those in comments never reach here. */
static void skip_hint(Reader *reader)
{
    if (reader_accept(reader, "[")) {
        reader_take_until(reader, "]");
        reader_accept(reader, "]");
    }
}

static bool read_listed(Insert *insert)
{
    Reader *reader = &insert->write->reader;
    return insert->places->len || !reader_sees(reader, "(") ||
           reader_is(reader, reader->at + 1, QUERY_STARTS) ||
           target_read_columns(insert->write, insert->places);
}

/*
 * The query gives the listed columns, or else the table's, and last the keys without a value. But
 * where Hive's list has one of those, it is the whole.
 */
static bool place_columns(Insert *insert, const PartitionClause *partition, bool is_hives)
{
    bool has_list = insert->places->len > 0;
    bool is_whole = false;
    for (guint i = 0; is_hives && i < insert->places->len; i++)
        is_whole |= places_have(partition->named, g_array_index(insert->places, guint, i));
    for (guint place = 0; !has_list && place < insert->row->len; place++)
        if (!places_have(partition->named, place))
            g_array_append_val(insert->places, place);
    for (guint i = 0; i < partition->named->len; i++) {
        guint place = g_array_index(partition->named, guint, i);
        bool is_listed = places_have(insert->places, place);
        if (partition->row->pdata[place] && is_listed)
            return reader_fail(&insert->write->reader, partition->at, ERR_INVALID,
                               "the column %s is listed, and also has a value in PARTITION",
                               target_column(insert->write, place)->name);
        if (partition->row->pdata[place])
            insert->row->pdata[place] = partition->row->pdata[place];
        else if (!is_listed && !is_whole)
            g_array_append_val(insert->places, place);
    }
    return true;
}

static bool read_condition(Write *write, bool overwrites, const PartitionClause *partition)
{
    Reader *reader = &write->reader;
    guint at = reader->at;
    write->plan->unless_exists = reader_accept(reader, "IF");
    return !write->plan->unless_exists ||
           (reader_expect(reader, "NOT") && reader_expect(reader, "EXISTS") &&
            ((overwrites && partition->is_static) ||
             reader_fail(reader, at, ERR_INVALID,
                         "IF NOT EXISTS needs OVERWRITE, and a value for each partition key")));
}

/* Hive has the list of columns after PARTITION, and Impala before. */
static bool read_columns(Insert *insert, bool overwrites)
{
    Write *write = insert->write;
    g_auto(PartitionClause) partition;
    partition_clause_init(&partition, write);
    bool is_hives = reader_sees(&write->reader, "partition");
    if (!read_listed(insert) || !partition_clause_read(&partition, write) || !read_listed(insert))
        return false;
    if (!read_condition(write, overwrites, &partition))
        return false;
    int given = 0;
    for (guint i = 0; i < partition.row->len; i++)
        given += partition.row->pdata[i] != NULL;
    write->plan->keys_given = given;
    partition_clause_plan(&partition, write);
    return place_columns(insert, &partition, is_hives);
}

static bool read_target(Write *write, bool *overwrites)
{
    Reader *reader = &write->reader;
    if (!reader_expect(reader, "INSERT"))
        return false;
    skip_hint(reader);
    *overwrites = reader_accept(reader, "OVERWRITE");
    if (!*overwrites && !reader_accept(reader, "INTO"))
        return reader_expected(reader, "INTO or OVERWRITE");
    if (directory_is_next(reader))
        return *overwrites ? directory_open(write)
                           : reader_fail(reader, reader->at, ERR_INVALID,
                                         "a DIRECTORY takes only INSERT OVERWRITE");
    reader_accept(reader, "TABLE");
    TableName name;
    return target_read_name(write, &name) &&
           target_open(write, name, PRIVILEGE_INSERT | (*overwrites ? PRIVILEGE_DELETE : 0));
}

static bool read_body(Insert *insert)
{
    Reader *reader = &insert->write->reader;
    skip_hint(reader);
    if (!reader_sees(reader, QUERY_STARTS))
        return reader_expected(reader, "SELECT or VALUES");
    insert->body = reader_take_until(reader, "insert");
    return true;
}

static bool bind_branch(Write *write, Head head)
{
    g_autoptr(GArray) places = places_new();
    Insert insert = {.write = write, .head = head, .places = places};
    guint start = write->reader.at;
    bool overwrites = false;
    if (!read_target(write, &overwrites))
        return false;
    insert.row = target_empty_row(write);
    if ((!write->directory && !read_columns(&insert, overwrites)) || !read_body(&insert) ||
        !constraints_fill_row(write, places, insert.row) ||
        !target_plan(write, overwrites ? WRITE_OVERWRITE : WRITE_INSERT, bind_body(&insert)))
        return false;
    write->reader.at = insert.body.end;
    return branches_check_last(write, start);
}

bool insert_bind(Write *write)
{
    Head head = branches_read_head(&write->reader);
    guint count = branches_count(&write->reader, head);
    if (!count || (count > 1 && !branches_share(write, &head)))
        return false;
    for (guint i = 0; i < count; i++) {
        if (i)
            target_begin(write);
        if (!bind_branch(write, head))
            return false;
    }
    return true;
}

QueryNode *insert_bind_query(Write *write, const GPtrArray *columns)
{
    g_autoptr(GArray) places = places_new();
    Insert insert = {.write = write,
                     .body = {0, write->reader.tokens->len - 1},
                     .places = places,
                     .row = target_empty_row(write),
                     .fills_new_table = true};
    for (guint i = 0; i < columns->len; i++) {
        g_autofree char *name = text_fold(((const Column *)columns->pdata[i])->name);
        int place = table_find_column(write->table, name);
        if (place < 0)
            return binder_fail(write->binder, NULL, ERR_INVALID, "%s.%s has no column %s",
                               write->table->database, write->table->name, name);
        g_array_append_val(places, place);
    }
    return fit_query(&insert, parse_query(&insert));
}
