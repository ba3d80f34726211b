#include "exec/worker/remote/operators.h"

#include <string.h>

#include "exec/worker/trace/tables.h"
#include "exec/worker/trace/tally.h"

/* Far above any true figure, and low enough to be summed. */
#define MAX_FIGURE 1e16

typedef struct {
    const char *catalog;
    json_t *stages;    /* by the id of their fragment of the plan */
    json_t *summaries; /* a list of those of Trino's operators, for each node's id */
} Description;

/* What the operators of one node have done. */
typedef struct {
    int64_t time_ns;
    int64_t rows; /* TRACE_NONE if it is fused into the node above */
    bool scans;
    int64_t splits;
    int64_t bytes;
} Work;

static void index_stages(json_t *stages, json_t *stage)
{
    json_object_set(stages, json_text_of(json_object_get(stage, "plan"), "id"), stage);
    const json_t *inputs = json_object_get(stage, "subStages");
    for (size_t i = 0; i < json_array_size(inputs); i++)
        index_stages(stages, json_array_get(inputs, i));
}

static void index_summaries(json_t *by_node, const json_t *summaries)
{
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        json_t *summary = json_array_get(summaries, i);
        const char *node = json_text_of(summary, "planNodeId");
        if (!node || !json_text_of(summary, "operatorType"))
            continue;
        if (!json_object_get(by_node, node))
            json_object_set_new(by_node, node, json_array());
        json_array_append(json_object_get(by_node, node), summary);
    }
}

/* A time such as "1.50ms" in nanoseconds, or a size such as "12B" in bytes. */
static double quantity_of(const json_t *summary, const char *key)
{
    static const struct {
        const char *name;
        double size;
    } units[] = {{"B", 1},   {"ns", 1},   {"us", 1e3},   {"ms", 1e6},
                 {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}, {"d", 86400e9}};
    const char *text = json_text_of(summary, key);
    char *unit = NULL;
    double number = text ? g_ascii_strtod(text, &unit) : 0;
    for (size_t i = 0; text && i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(unit, units[i].name))
            return number * units[i].size;
    return 0;
}

static int64_t sum(int64_t so_far, double more)
{
    return more > 0 ? (int64_t)MIN((double)so_far + more, MAX_FIGURE) : so_far;
}

/* The others take rows in, or only send them on. */
static bool makes_rows(const char *type)
{
    static const char *const others[] = {"Output", "Sink", "Build", "DynamicFilter"};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (strstr(type, others[i]))
            return false;
    return true;
}

/* Trino tells of a task's operators only once it has ended. Until then its stage has totals. */
static const json_t *totals_if_running(const json_t *stage)
{
    const json_t *totals = json_object_get(stage, "stageStats");
    return json_integer_of(totals, "completedTasks") < json_integer_of(totals, "totalTasks")
               ? totals
               : NULL;
}

static Work work_so_far(const json_t *stage, const json_t *node)
{
    const json_t *totals = totals_if_running(stage);
    const json_t *tables = json_object_get(stage, "tables");
    Work work = {.rows = TRACE_NONE};
    if (json_object_size(tables) == 1 && json_object_get(tables, json_text_of(node, "id")))
        work = (Work){.rows = sum(0, (double)json_integer_of(totals, "physicalInputPositions")),
                      .scans = true,
                      .splits = sum(0, (double)json_integer_of(totals, "totalDrivers")),
                      .bytes = sum(0, quantity_of(totals, "physicalInputDataSize"))};
    if (node == json_object_get(json_object_get(stage, "plan"), "root")) {
        work.rows = sum(0, (double)json_integer_of(totals, "outputPositions"));
        work.time_ns = sum(0, quantity_of(totals, "totalScheduledTime"));
    }
    return work;
}

static Work work_of(const Description *description, const json_t *node)
{
    static const char *const times[] = {"addInputWall", "getOutputWall", "finishWall"};
    const json_t *summaries = json_object_get(description->summaries, json_text_of(node, "id"));
    Work work = {.rows = TRACE_NONE};
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        const json_t *summary = json_array_get(summaries, i);
        const char *type = json_text_of(summary, "operatorType");
        for (size_t j = 0; j < G_N_ELEMENTS(times); j++)
            work.time_ns = sum(work.time_ns, quantity_of(summary, times[j]));
        if (makes_rows(type))
            work.rows = sum(MAX(work.rows, 0), (double)json_integer_of(summary, "outputPositions"));
        if (strstr(type, "Scan")) {
            work.scans = true;
            work.splits = sum(work.splits, (double)json_integer_of(summary, "totalDrivers"));
            work.bytes = sum(work.bytes, quantity_of(summary, "physicalInputDataSize"));
        }
    }
    return work;
}

static bool is_a(const json_t *node, const char *type)
{
    const char *own = json_text_of(node, "@type");
    return own && g_ascii_strcasecmp(own, type) == 0;
}

static OperatorKind kind_of_join(const json_t *node)
{
    if (json_text_is(node, "type", "LEFT"))
        return OPERATOR_LEFT_JOIN;
    if (json_text_is(node, "type", "RIGHT"))
        return OPERATOR_RIGHT_JOIN;
    if (json_text_is(node, "type", "FULL"))
        return OPERATOR_FULL_JOIN;
    return json_array_size(json_object_get(node, "criteria")) ? OPERATOR_JOIN : OPERATOR_CROSS_JOIN;
}

static OperatorKind kind_of(const json_t *node)
{
    static const struct {
        const char *type;
        OperatorKind kind;
    } kinds[] = {
        {"tableScan", OPERATOR_SCAN},
        {"filter", OPERATOR_FILTER},
        {"semiJoin", OPERATOR_SEMI_JOIN},
        {"aggregation", OPERATOR_AGGREGATE},
        {"markDistinct", OPERATOR_AGGREGATE},
        {"groupId", OPERATOR_AGGREGATE},
        {"sort", OPERATOR_SORT},
        {"topN", OPERATOR_TOP_N},
        {"limit", OPERATOR_LIMIT},
        {"distinctLimit", OPERATOR_LIMIT},
        {"window", OPERATOR_WINDOW},
        {"rowNumber", OPERATOR_WINDOW},
        {"topNRanking", OPERATOR_WINDOW},
        {"exchange", OPERATOR_UNION},
        {"unnest", OPERATOR_EXPLODE},
        {"sample", OPERATOR_SAMPLE},
        {"values", OPERATOR_VALUES},
        {"remoteSource", OPERATOR_EXCHANGE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (is_a(node, kinds[i].type))
            return kinds[i].kind;
    return is_a(node, "join") ? kind_of_join(node) : OPERATOR_OTHER;
}

static json_t *inputs_of(const json_t *node)
{
    static const char *const keys[] = {"source", "filteringSource", "left", "right"};
    json_t *inputs = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_array_append(inputs, json_object_get(node, keys[i]));
    json_array_extend(inputs, json_object_get(node, "sources"));
    return inputs;
}

/* Such a node counts as part of its one input. */
static bool is_unseen(const json_t *node, const json_t *inputs)
{
    return json_array_size(inputs) == 1 &&
           (is_a(node, "output") || is_a(node, "project") || is_a(node, "exchange") ||
            (is_a(node, "filter") && is_a(json_array_get(inputs, 0), "tableScan")));
}

static int begin_scan(const Description *description, const json_t *stage, const json_t *node)
{
    const json_t *tables = json_object_get(stage, "tables");
    const char *name = json_text_of(json_object_get(tables, json_text_of(node, "id")), "tableName");
    g_autofree char *ours = g_strconcat(description->catalog, ".", NULL);
    if (name && g_str_has_prefix(name, ours))
        name += strlen(ours);
    const char *dot = name ? strchr(name, '.') : NULL;
    g_autofree char *head = dot ? g_strndup(name, (size_t)(dot - name)) : g_strdup("?");
    return tables_begin_scan(head, dot ? dot + 1 : "?");
}

static TracedOperator *enter(const Description *description, const json_t *stage,
                             const json_t *node, int depth);

static TracedOperator *enter_stage(const Description *description, const json_t *stage, int depth)
{
    const json_t *root = json_object_get(json_object_get(stage, "plan"), "root");
    return root ? enter(description, stage, root, depth) : NULL;
}

static TracedOperator *enter_with_inputs(const Description *description, const json_t *stage,
                                         const json_t *node, const json_t *inputs, int depth)
{
    OperatorKind kind = kind_of(node);
    TracedOperator *place = tally_add(kind, depth, TRACE_NONE);
    if (!place)
        return NULL;
    place->rows = totals_if_running(stage) ? TRACE_NONE : 0;
    if (kind == OPERATOR_SCAN)
        place->table = (int8_t)begin_scan(description, stage, node);
    for (size_t i = 0; i < json_array_size(inputs); i++)
        place->lacks_inputs |= !enter(description, stage, json_array_get(inputs, i), depth + 1);
    const json_t *fragments = json_object_get(node, "sourceFragmentIds");
    for (size_t i = 0; i < json_array_size(fragments) && !place->lacks_inputs; i++) {
        const char *id = json_string_value(json_array_get(fragments, i));
        place->lacks_inputs =
            !enter_stage(description, json_object_get(description->stages, id), depth + 1);
    }
    return place;
}

/* NULL once the trace is full. */
static TracedOperator *enter(const Description *description, const json_t *stage,
                             const json_t *node, int depth)
{
    g_autoptr(json_t) inputs = inputs_of(node);
    TracedOperator *place = is_unseen(node, inputs)
                                ? enter(description, stage, json_array_get(inputs, 0), depth)
                                : enter_with_inputs(description, stage, node, inputs, depth);
    if (!place)
        return NULL;
    Work work = totals_if_running(stage) ? work_so_far(stage, node) : work_of(description, node);
    place->own_ns = sum(place->own_ns, (double)work.time_ns);
    if (work.rows != TRACE_NONE)
        place->rows = work.rows;
    if (work.scans && place->kind == OPERATOR_SCAN) {
        tables_tell(FIGURE_SPLITS, work.splits);
        tables_tell(FIGURE_BYTES_READ, work.bytes);
    }
    return place;
}

void remote_trace_operators(const json_t *query, const char *catalog)
{
    json_t *output = json_object_get(query, "outputStage");
    if (!json_is_object(output))
        return;
    g_autoptr(json_t) stages = json_object();
    g_autoptr(json_t) summaries = json_object();
    index_stages(stages, output);
    index_summaries(summaries,
                    json_object_get(json_object_get(query, "queryStats"), "operatorSummaries"));
    tables_start_afresh();
    enter_stage(&(Description){catalog, stages, summaries}, output, 0);
}
