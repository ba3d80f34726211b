#include "server/run/operators.h"

#include "exec/engine.h"
#include "server/run/admission.h"

#define NS_PER_US 1000
/* Expressions are shown apart from the operator whose rows they take once they cost this much. */
#define NOTABLE_COMPUTE_NS 20000000
#define NOTABLE_COMPUTE_PARTS 10

#define OPERATOR_NAME(kind, name) name,
static const char *const operator_names[OPERATOR_KINDS] = {OPERATORS(OPERATOR_NAME)};

static const char *const figure_keys[FIGURE_KINDS] = {
    [FIGURE_FILES_READ] = "files_read",
    [FIGURE_FILES_SKIPPED] = "files_skipped",
    [FIGURE_PARTITIONS_READ] = "partitions_read",
    [FIGURE_PARTITIONS_SKIPPED] = "partitions_skipped",
    [FIGURE_PARTITIONS_SKIPPED_AT_LEAST] = "partitions_skipped_at_least",
    [FIGURE_FILE_BYTES] = "file_bytes",
    [FIGURE_SPLITS] = "splits",
    [FIGURE_BYTES_READ] = "bytes_read",
};

struct Operators {
    JobTrace trace;
    bool through_view;
    int64_t memory_limit; /* 0 on a cluster */
};

/* Each is TRACE_NONE if it is not known, as is the input of a leaf. */
typedef struct {
    int64_t in;
    int64_t out;
} RowCounts;

void operators_follow_job(Task *task)
{
    if (!task->operators)
        task->operators = g_new0(Operators, 1);
    Operators *operators = task->operators;
    operators->through_view |= task->analysis->views->len > 0;
    operators->memory_limit = task->admission->cluster ? 0 : task->admission->limits.memory;
    job_keep_trace(task->job, &operators->trace);
}

static void put(json_t *object, const char *key, int64_t value)
{
    json_object_set_new_nocheck(object, key, json_integer(value));
}

static void put_name(json_t *object, const TracedTable *table)
{
    g_autofree char *name = g_utf8_make_valid(table->name, -1);
    json_object_set_new_nocheck(object, "table", json_string_nocheck(name));
}

static bool passes_rows_on(const TracedOperator *traced)
{
    return traced->kind == OPERATOR_UNION || traced->kind == OPERATOR_KEEP ||
           traced->kind == OPERATOR_WRITE;
}

/* Fills in the rows of an operator and of those beneath it, and gives the index that follows. */
static int count_rows(const JobTrace *trace, int index, RowCounts *rows)
{
    const TracedOperator *traced = &trace->operators[index];
    int64_t in = 0;
    int next = index + 1;
    while (next < trace->operator_count && trace->operators[next].depth > traced->depth) {
        int input = next;
        next = count_rows(trace, input, rows);
        in = in == TRACE_NONE || rows[input].out == TRACE_NONE ? TRACE_NONE : in + rows[input].out;
    }
    rows[index] = (RowCounts){next == index + 1 || traced->lacks_inputs ? TRACE_NONE : in,
                              passes_rows_on(traced) ? in : traced->rows};
    return next;
}

static json_t *add_operator(json_t *list, int depth, const char *name, RowCounts rows,
                            int64_t time_ns)
{
    json_t *entry = json_object();
    put(entry, "depth", depth);
    json_object_set_new_nocheck(entry, "name", json_string_nocheck(name));
    if (rows.in != TRACE_NONE)
        put(entry, "rows_in", rows.in);
    if (rows.out != TRACE_NONE)
        put(entry, "rows_out", rows.out);
    put(entry, "time_us", time_ns / NS_PER_US);
    json_array_append_new(list, entry);
    return entry;
}

static json_t *list_operators(const JobTrace *trace)
{
    RowCounts rows[TRACE_MAX_OPERATORS] = {0};
    for (int i = 0; i < trace->operator_count;)
        i = count_rows(trace, i, rows);
    int64_t all_ns = 0;
    for (int i = 0; i < trace->operator_count; i++)
        all_ns += trace->operators[i].own_ns + trace->operators[i].compute_ns;
    int64_t notable_ns = MAX(NOTABLE_COMPUTE_NS, all_ns / NOTABLE_COMPUTE_PARTS);

    json_t *list = json_array();
    int shown_at[UINT8_MAX + 2] = {0}; /* for each depth in the trace */
    for (int i = 0; i < trace->operator_count; i++) {
        const TracedOperator *traced = &trace->operators[i];
        int depth = shown_at[traced->depth];
        bool is_apart = traced->compute_ns >= notable_ns;
        if (is_apart)
            add_operator(list, depth++, "compute", (RowCounts){rows[i].out, rows[i].out},
                         traced->compute_ns);
        OperatorKind kind = traced->kind < OPERATOR_KINDS ? traced->kind : OPERATOR_OTHER;
        json_t *entry = add_operator(list, depth, operator_names[kind], rows[i],
                                     traced->own_ns + (is_apart ? 0 : traced->compute_ns));
        if (traced->table >= 0 && traced->table < trace->table_count)
            put_name(entry, &trace->tables[traced->table]);
        shown_at[traced->depth + 1] = depth + 1;
    }
    return list;
}

static bool knows(const TracedTable *table, ScanFigure figure)
{
    if (figure == FIGURE_PARTITIONS_SKIPPED_AT_LEAST)
        return table->figures[figure] && table->told[FIGURE_PARTITIONS_SKIPPED] < table->scans;
    return table->told[figure] == table->scans;
}

/* A SYS view has no files. */
static bool has_figures(const TracedTable *table)
{
    for (ScanFigure figure = 0; figure < FIGURE_KINDS; figure++)
        if (knows(table, figure))
            return true;
    return false;
}

static json_t *list_scans(const JobTrace *trace)
{
    json_t *list = json_array();
    for (int i = 0; i < trace->table_count; i++) {
        const TracedTable *table = &trace->tables[i];
        if (!has_figures(table))
            continue;
        json_t *entry = json_object();
        put_name(entry, table);
        if (table->scans > 1)
            put(entry, "times", table->scans);
        for (ScanFigure figure = 0; figure < FIGURE_KINDS; figure++)
            if (knows(table, figure))
                put(entry, figure_keys[figure], table->figures[figure]);
        json_array_append_new(list, entry);
    }
    return list;
}

json_t *operators_sections(const Task *task)
{
    json_t *sections = json_object();
    const Operators *operators = task->operators;
    if (!operators)
        return sections;
    if (task->job)
        job_measure(task->job, false);
    if (operators->through_view)
        json_object_set_new(sections, "through_view", json_true());
    json_object_set_new(sections, "operators", list_operators(&operators->trace));
    json_object_set_new(sections, "scans", list_scans(&operators->trace));
    int64_t spilled = admission_query(task)->metrics[METRIC_SPILLED_BYTES];
    if (spilled) {
        json_t *spills = json_object();
        put(spills, "bytes", spilled);
        if (operators->memory_limit)
            put(spills, "memory_limit", operators->memory_limit);
        json_object_set_new(sections, "spills", spills);
    }
    return sections;
}
