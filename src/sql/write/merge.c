#include "sql/write/merge.h"

#include "sql/query/bind/source.h"
#include "sql/query/bind/term.h"
#include "sql/query/bind/withheld.h"
#include "sql/write/assign.h"
#include "sql/write/change.h"
#include "sql/write/constraints.h"

#define MAX_BRANCHES 100

typedef enum { ACTION_UPDATE, ACTION_DELETE, ACTION_INSERT } Action;

/* One WHEN. */
typedef struct {
    Side side; /* on which its rows are found */
    Action action;
    Span condition; /* ends at 0 if it has none */
    Span details;   /* what follows the action's word */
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
} Frame;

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

static bool read_branch(Frame *frame)
{
    Reader *reader = &frame->write->reader;
    Branch *branch = build_new(&frame->write->binder->build, Branch, 1);
    guint start = reader->at;
    if (!reader_expect(reader, "WHEN") || !read_side(reader, &branch->side))
        return false;
    if (frame->branches->len == MAX_BRANCHES)
        return reader_fail(reader, start, ERR_LIMIT, "a MERGE has at most %d WHEN clauses",
                           MAX_BRANCHES);
    if (frame->takes_all[branch->side])
        return reader_fail(reader, start, ERR_INVALID,
                           "no row can reach this WHEN: an earlier one of its kind has no AND");
    if (reader_accept(reader, "AND"))
        branch->condition = reader_take_until(reader, "then");
    if (!reader_expect(reader, "THEN") || !read_action(reader, branch))
        return false;
    branch->details = reader_take_until(reader, "when");
    frame->has[branch->side] = true;
    frame->takes_all[branch->side] = !branch->condition.end;
    g_ptr_array_add(frame->branches, branch);
    return true;
}

/* The source may be a join, so its end is the last ON. */
static bool read_source(Frame *frame)
{
    Reader *reader = &frame->write->reader;
    frame->source_text = reader_take_until(reader, "on when");
    if (!reader_sees(reader, "on"))
        return reader_expected(reader, "ON");
    while (reader_sees(reader, "on")) {
        frame->source_text.end = reader->at++;
        frame->on = reader_take_until(reader, "on when");
    }
    return true;
}

static bool read_frame(Frame *frame)
{
    Write *write = frame->write;
    Reader *reader = &write->reader;
    TableName name;
    if (!reader_expect(reader, "MERGE") || !reader_expect(reader, "INTO") ||
        !target_read_name(write, &name) || !target_read_alias(write, "using") ||
        !reader_expect(reader, "USING") || !read_source(frame))
        return false;
    do {
        if (!read_branch(frame))
            return false;
    } while (reader_sees(reader, "when"));

    static const Privileges rights[] = {[ACTION_UPDATE] = PRIVILEGE_UPDATE,
                                        [ACTION_DELETE] = PRIVILEGE_DELETE,
                                        [ACTION_INSERT] = PRIVILEGE_INSERT};
    Privileges needed = PRIVILEGE_SELECT;
    for (guint i = 0; i < frame->branches->len; i++)
        needed |= rights[((Branch *)frame->branches->pdata[i])->action];
    return target_open(write, name, needed);
}

static bool bind_join(Frame *frame, Join *join)
{
    Binder *binder = frame->write->binder;
    Reader *reader = &frame->write->reader;
    const Relation *target = change_scan_target(frame->write, &frame->changed);
    const json_t *node = target ? reader_parse_source(reader, frame->source_text) : NULL;
    const Relation *source = node ? source_bind(binder, NULL, node) : NULL;
    if (!source)
        return false;
    frame->fields[SIDE_TARGET] = target->fields;
    frame->fields[SIDE_SOURCE] = source->fields;
    frame->fields[SIDE_BOTH] = binder_list(binder);
    g_ptr_array_extend(frame->fields[SIDE_BOTH], source->fields, NULL, NULL);
    g_ptr_array_extend(frame->fields[SIDE_BOTH], target->fields, NULL, NULL);

    static const JoinKind kinds[2][2] = {{JOIN_INNER, JOIN_RIGHT}, {JOIN_LEFT, JOIN_FULL}};
    *join = (Join){.kind = kinds[frame->has[SIDE_SOURCE]][frame->has[SIDE_TARGET]],
                   .left = source->source,
                   .right = target->source};
    Hoist hoist = hoist_new(binder, join, source->fields);
    Scope scope = {.fields = frame->fields[SIDE_BOTH], .clause = "ON", .hoist = &hoist};
    node = reader_parse_term(reader, frame->on);
    return node && term_predicate(binder, &scope, node, &join->on);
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
static bool read_star(const Frame *frame, GPtrArray *row)
{
    Write *write = frame->write;
    Reader *reader = &write->reader;
    const GPtrArray *fields = frame->fields[SIDE_SOURCE];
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
        if (!withheld_check(write->binder, field, NULL))
            return reader_locate(reader, reader->at);
        row->pdata[i] = (Expr *)assign_cell(write, field->value, column);
        if (!row->pdata[i])
            return reader_locate(reader, reader->at);
    }
    return binder_charge(write->binder, row->len) && reader_accept(reader, "*");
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
    return reader_expect(reader, ")") && constraints_fill_row(write, places, row);
}

static bool read_row(const Frame *frame, Branch *branch)
{
    Write *write = frame->write;
    bool inserts = branch->action == ACTION_INSERT;
    Scope scope = {.fields = frame->fields[branch->side], .clause = inserts ? "VALUES" : "SET"};
    branch->row = inserts ? target_empty_row(write) : change_old_row(write, &frame->changed);
    if (branch->side != SIDE_TARGET && reader_sees(&write->reader, "*"))
        return read_star(frame, branch->row);
    return inserts ? read_values(write, &scope, branch->row)
                   : change_read_assignments(write, &scope, "when", branch->row);
}

static MergeAction *bind_branch(const Frame *frame, Branch *branch)
{
    Binder *binder = frame->write->binder;
    Reader *reader = &frame->write->reader;
    MergeAction action = {.side = branch->side};
    if (branch->condition.end) {
        Scope scope = {.fields = frame->fields[branch->side], .clause = "WHEN"};
        const json_t *node = reader_parse_term(reader, branch->condition);
        if (!node || !(action.test = term_condition(binder, &scope, node)))
            return NULL;
    }
    reader->at = branch->details.first;
    if (branch->action != ACTION_DELETE) {
        if (!read_row(frame, branch))
            return NULL;
        action.row = exprs_of(branch->row);
    }
    if (reader->at == branch->details.end)
        return build_copy(&binder->build, action);
    reader_expected(reader, "WHEN or the end of the statement");
    return NULL;
}

bool merge_bind(Write *write)
{
    Frame frame = {.write = write, .branches = binder_list(write->binder)};
    QueryNode query = {.kind = QUERY_MERGE, .merge.actions = binder_list(write->binder)};
    if (!read_frame(&frame) || !bind_join(&frame, &query.merge.join))
        return false;
    query.merge.old = frame.changed.row;
    for (guint i = 0; i < frame.branches->len; i++) {
        MergeAction *action = bind_branch(&frame, frame.branches->pdata[i]);
        if (!action)
            return false;
        g_ptr_array_add(query.merge.actions, action);
    }
    return target_plan(write, WRITE_ROWS, build_copy(&write->binder->build, query));
}
