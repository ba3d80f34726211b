/*
 * The source is joined with the table. Each joined row gets the number of the first WHEN that holds
 * for it, and that number picks the value of each column.
 */
#include "sql/write/merge.h"

#include "sql/query/compile/source.h"
#include "sql/query/compile/term.h"
#include "sql/write/assign.h"
#include "sql/write/change.h"

#define MAX_BRANCHES 100

typedef enum { SIDE_BOTH, SIDE_SOURCE, SIDE_TARGET, SIDE_COUNT } Side;
typedef enum { ACTION_UPDATE, ACTION_DELETE, ACTION_INSERT } Action;

/* One WHEN. */
typedef struct {
    Side side; /* on which its rows are found */
    Action action;
    Span condition; /* ends at 0 if it has none */
    Span details;   /* what follows the action's word */
    const Expr *test;
    GPtrArray *row; /* NULL for a DELETE */
} Branch;

typedef struct {
    Write *write;
    Span source_text;
    Span on;
    GPtrArray *branches;
    bool has[SIDE_COUNT];
    bool takes_all[SIDE_COUNT]; /* a WHEN has no condition */
    ChangedRows changed;
    GPtrArray *fields[SIDE_COUNT];
    const char *in_source; /* a column that is NULL where the source has no row */
} Merge;

static bool read_side(Reader *reader, Side *side)
{
    *side = reader_accept(reader, "NOT") ? SIDE_SOURCE : SIDE_BOTH;
    if (!reader_expect(reader, "MATCHED"))
        return false;
    if (*side == SIDE_BOTH || !reader_accept(reader, "BY") || reader_accept(reader, "TARGET"))
        return true;
    *side = SIDE_TARGET;
    return reader_accept(reader, "SOURCE") || reader_expected(reader, "SOURCE or TARGET");
}

static bool read_action(Reader *reader, Branch *branch)
{
    if (branch->side == SIDE_SOURCE) {
        branch->action = ACTION_INSERT;
        return reader_expect(reader, "INSERT");
    }
    branch->action = reader_sees(reader, "update") ? ACTION_UPDATE : ACTION_DELETE;
    if (reader_accept(reader, "UPDATE"))
        return reader_expect(reader, "SET");
    return reader_accept(reader, "DELETE") || reader_expected(reader, "UPDATE or DELETE");
}

static bool read_branch(Merge *merge)
{
    Reader *reader = &merge->write->reader;
    Branch *branch = build_new(&merge->write->compiler->build, Branch, 1);
    guint start = reader->at;
    if (!reader_expect(reader, "WHEN") || !read_side(reader, &branch->side))
        return false;
    if (merge->branches->len == MAX_BRANCHES)
        return reader_fail(reader, start, ERR_LIMIT, "a MERGE has at most %d WHEN clauses",
                           MAX_BRANCHES);
    if (merge->takes_all[branch->side])
        return reader_fail(reader, start, ERR_INVALID,
                           "no row can reach this WHEN: an earlier one of its kind has no AND");
    if (reader_accept(reader, "AND"))
        branch->condition = reader_take_until(reader, "then");
    if (!reader_expect(reader, "THEN") || !read_action(reader, branch))
        return false;
    branch->details = reader_take_until(reader, "when");
    merge->has[branch->side] = true;
    merge->takes_all[branch->side] = !branch->condition.end;
    g_ptr_array_add(merge->branches, branch);
    return true;
}

/* The source may be a join, so its end is the last ON. */
static bool read_source(Merge *merge)
{
    Reader *reader = &merge->write->reader;
    merge->source_text = reader_take_until(reader, "on when");
    if (!reader_sees(reader, "on"))
        return reader_expected(reader, "ON");
    while (reader_sees(reader, "on")) {
        merge->source_text.end = reader->at++;
        merge->on = reader_take_until(reader, "on when");
    }
    return true;
}

static bool read_frame(Merge *merge)
{
    Write *write = merge->write;
    Reader *reader = &write->reader;
    TableName name;
    if (!reader_expect(reader, "MERGE") || !reader_expect(reader, "INTO") ||
        !target_read_name(write, &name) || !target_read_alias(write, "using") ||
        !reader_expect(reader, "USING") || !read_source(merge))
        return false;
    do {
        if (!read_branch(merge))
            return false;
    } while (reader_sees(reader, "when"));

    static const Privileges rights[] = {[ACTION_UPDATE] = PRIVILEGE_UPDATE,
                                        [ACTION_DELETE] = PRIVILEGE_DELETE,
                                        [ACTION_INSERT] = PRIVILEGE_INSERT};
    Privileges needed = PRIVILEGE_SELECT;
    for (guint i = 0; i < merge->branches->len; i++)
        needed |= rights[((Branch *)merge->branches->pdata[i])->action];
    return target_open(write, name, needed);
}

static const Expr *compile_condition(const Merge *merge, Span span, Side side, const char *clause,
                                     const GPtrArray *restricted)
{
    Scope scope = {.fields = merge->fields[side], .clause = clause};
    const json_t *node = reader_parse_term(&merge->write->reader, span);
    return node ? term_condition(merge->write->compiler, &scope, node, restricted) : NULL;
}

static const char *compile_join(Merge *merge)
{
    Compiler *compiler = merge->write->compiler;
    Build *build = &compiler->build;
    const Relation *target = change_scan_target(merge->write, &merge->changed);
    const json_t *node =
        target ? reader_parse_source(&merge->write->reader, merge->source_text) : NULL;
    const Relation *source = node ? source_compile(compiler, NULL, node) : NULL;
    if (!source)
        return NULL;
    merge->fields[SIDE_TARGET] = target->fields;
    merge->fields[SIDE_SOURCE] = source->fields;
    merge->fields[SIDE_BOTH] = compiler_list(compiler);
    GPtrArray *restricted = compiler_list(compiler);
    for (Side side = SIDE_SOURCE; side <= SIDE_TARGET; side++) {
        g_ptr_array_extend(merge->fields[SIDE_BOTH], merge->fields[side], NULL, NULL);
        if (!merge->has[side])
            g_ptr_array_extend(restricted, merge->fields[side], NULL, NULL);
    }
    const Expr *on = compile_condition(merge, merge->on, SIDE_BOTH, "ON", restricted);
    if (!on)
        return NULL;
    static const char *const kinds[2][2] = {{"INNER", "RIGHT"}, {"LEFT", "FULL"}};
    merge->in_source = compiler_column(compiler, "in_source", SIMPLE_TYPE(TYPE_BOOLEAN))->sql;
    const char *marked =
        build_text(build, "SELECT *, true AS %s FROM %s", merge->in_source, source->sql);
    return build_text(build, "%s %s JOIN %s ON %s", compiler_enclose(compiler, marked),
                      kinds[merge->has[SIDE_SOURCE]][merge->has[SIDE_TARGET]], target->sql,
                      on->sql);
}

/* Positions cannot be meant where a name says otherwise. */
static bool check_positions(const Write *write, const GPtrArray *fields, const char *unmatched)
{
    for (guint i = 0; i < fields->len; i++) {
        const char *name = ((const Field *)fields->pdata[i])->name;
        int place = table_find_column(write->table, name);
        if (place >= 0 && place != (int)i)
            return reader_fail(
                &write->reader, write->reader.at, ERR_INVALID,
                "for *, the source needs one column called %s; its columns cannot "
                "go by position, as %s is number %u there and number %d in the table",
                unmatched, name, i + 1, place + 1);
    }
    return true;
}

/* Spark matches a star's columns by name, and Impala by position. Names go first. */
static bool read_star(const Merge *merge, GPtrArray *row)
{
    Write *write = merge->write;
    Reader *reader = &write->reader;
    const GPtrArray *fields = merge->fields[SIDE_SOURCE];
    const Field *field = NULL;
    const char *unmatched = NULL;
    for (guint i = 0; i < row->len && !unmatched; i++)
        if (scope_find(fields, target_column(write, i)->name, &field) != 1)
            unmatched = target_column(write, i)->name;
    if (unmatched && fields->len != row->len)
        return reader_fail(reader, reader->at, ERR_INVALID,
                           "for *, the source needs one column called %s, or else %u columns",
                           unmatched, row->len);
    if (unmatched && !check_positions(write, fields, unmatched))
        return false;
    for (guint i = 0; i < row->len; i++) {
        const Column *column = target_column(write, i);
        if (unmatched)
            field = fields->pdata[i];
        else
            scope_find(fields, column->name, &field);
        row->pdata[i] = (Expr *)assign_value(&write->compiler->build, field->value, column);
        if (!row->pdata[i])
            return reader_locate(reader, reader->at);
    }
    return compiler_charge(write->compiler, row->len) && reader_accept(reader, "*");
}

static bool read_values(Write *write, const Scope *scope, GPtrArray *row)
{
    Reader *reader = &write->reader;
    g_autoptr(GArray) places = places_new();
    if (reader_sees(reader, "(") && !target_read_columns(write, places))
        return false;
    for (guint place = places->len ? row->len : 0; place < row->len; place++)
        g_array_append_val(places, place);
    if (!reader_expect(reader, "VALUES") || !reader_expect(reader, "("))
        return false;
    guint count = 0;
    do {
        if (!change_read_value(write, scope, ", )", g_array_index(places, guint, count++), row))
            return false;
    } while (count < places->len && reader_accept(reader, ","));
    if (reader_sees(reader, count < places->len ? ")" : ","))
        return reader_fail(reader, reader->at, ERR_INVALID,
                           "this INSERT takes %u value%s, one for each of its columns", places->len,
                           places->len == 1 ? "" : "s");
    return reader_expect(reader, ")");
}

static bool read_row(const Merge *merge, Branch *branch)
{
    Write *write = merge->write;
    bool inserts = branch->action == ACTION_INSERT;
    Scope scope = {.fields = merge->fields[branch->side], .clause = inserts ? "VALUES" : "SET"};
    branch->row = inserts ? target_empty_row(write) : change_old_row(write, &merge->changed);
    if (branch->side != SIDE_TARGET && reader_sees(&write->reader, "*"))
        return read_star(merge, branch->row);
    return inserts ? read_values(write, &scope, branch->row)
                   : change_read_assignments(write, &scope, "when", branch->row);
}

static bool compile_branch(const Merge *merge, Branch *branch)
{
    Reader *reader = &merge->write->reader;
    if (branch->condition.end &&
        !(branch->test = compile_condition(merge, branch->condition, branch->side, "WHEN", NULL)))
        return false;
    reader->at = branch->details.first;
    if (branch->action != ACTION_DELETE && !read_row(merge, branch))
        return false;
    return reader->at == branch->details.end ||
           reader_expected(reader, "WHEN or the end of the statement");
}

/* The number of the WHEN that takes a row, or NULL. */
static const char *print_choice(const Merge *merge)
{
    Build *build = &merge->write->compiler->build;
    const char *file = merge->changed.file->sql;
    const char *sides[SIDE_COUNT] = {
        [SIDE_BOTH] = build_text(build, "%s IS NOT NULL AND %s", file, merge->in_source),
        [SIDE_SOURCE] = build_text(build, "%s IS NULL", file),
        [SIDE_TARGET] = build_text(build, "%s IS NULL", merge->in_source),
    };
    g_autoptr(GString) sql = g_string_new("CASE");
    /* The writer sees a row that is changed twice, but not a second match that no WHEN takes. */
    if (merge->has[SIDE_BOTH] && !merge->takes_all[SIDE_BOTH])
        g_string_append_printf(
            sql,
            " WHEN %s AND count(*) OVER (PARTITION BY %s, %s) > 1 THEN error('"
            "Cardinality violation: a row of the target matches more than one row of the source')",
            sides[SIDE_BOTH], file, merge->changed.position->sql);
    for (guint i = 0; i < merge->branches->len; i++) {
        const Branch *branch = merge->branches->pdata[i];
        g_string_append_printf(sql, " WHEN %s AND %s THEN %u", sides[branch->side],
                               branch->test ? branch->test->sql : "true", i);
    }
    return build_text(build, "%s END", sql->str);
}

/* The old value is NULL where the table has no row, so it also serves what an INSERT leaves out. */
static const char *print_column(const Merge *merge, const char *choice, guint place)
{
    Build *build = &merge->write->compiler->build;
    const Expr *old = ((Field *)merge->changed.fields->pdata[place])->value;
    const Expr *otherwise = expr_null(build, old->type);
    g_autoptr(GString) cases = g_string_new(NULL);
    for (guint i = 0; i < merge->branches->len; i++) {
        const Branch *branch = merge->branches->pdata[i];
        const Expr *value = branch->row ? branch->row->pdata[place] : NULL;
        if (value == old)
            otherwise = old;
        else if (value && !(value->is_null && branch->action == ACTION_INSERT))
            g_string_append_printf(cases, "WHEN %s = %u THEN %s ", choice, i, value->sql);
    }
    return cases->len ? build_text(build, "CASE %sELSE %s END", cases->str, otherwise->sql)
                      : otherwise->sql;
}

static const char *print_rows(const Merge *merge, const char *join)
{
    Compiler *compiler = merge->write->compiler;
    Build *build = &compiler->build;
    const char *choice = compiler_column(compiler, "choice", SIMPLE_TYPE(TYPE_INT))->sql;
    g_autoptr(GString) inserts = g_string_new("false");
    for (guint i = 0; i < merge->branches->len; i++)
        if (((Branch *)merge->branches->pdata[i])->row)
            g_string_append_printf(inserts, " OR %s = %u", choice, i);
    GPtrArray *columns = compiler_list(compiler);
    for (guint i = 0; i < merge->write->table->columns->len; i++)
        g_ptr_array_add(columns, (char *)print_column(merge, choice, i));
    const char *chosen =
        build_text(build, "SELECT *, %s AS %s FROM %s", print_choice(merge), choice, join);
    return build_text(build, "SELECT %s, %s, (%s), %s FROM %s WHERE %s IS NOT NULL",
                      merge->changed.file->sql, merge->changed.position->sql, inserts->str,
                      compiler_join(compiler, columns), compiler_enclose(compiler, chosen), choice);
}

const char *merge_compile(Write *write)
{
    Merge merge = {.write = write, .branches = compiler_list(write->compiler)};
    const char *join = read_frame(&merge) ? compile_join(&merge) : NULL;
    if (!join)
        return NULL;
    for (guint i = 0; i < merge.branches->len; i++)
        if (!compile_branch(&merge, merge.branches->pdata[i]))
            return NULL;
    return target_plan(write, WRITE_ROWS, print_rows(&merge, join));
}
