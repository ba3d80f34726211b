#include "exec/worker/scan/iceberg/narrow.h"

#include "base/text.h"
#include "exec/worker/scan/iceberg/chunks.h"
#include "exec/worker/scan/iceberg/facts.h"
#include "exec/worker/scan/shared/instants.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/print/type.h"

static const struct {
    const char *name;
    IcebergOp op;
} ops[] = {
    {"=", TEST_IN},        {"IN", TEST_IN},        {"<>", TEST_NOT_EQUAL},
    {"<", TEST_LESS},      {"<=", TEST_AT_MOST},   {">", TEST_GREATER},
    {">=", TEST_AT_LEAST}, {"IS NULL", TEST_NULL}, {"IS NOT NULL", TEST_NOT_NULL},
};

/* The place of the `index`th column that a filter reads. */
static guint column_of(const Reading *reading, const ScanFilter *filter, size_t index)
{
    const char *name = filter->columns->pdata[index];
    guint place = 0;
    while (!g_str_equal(((Column *)reading->columns->pdata[place])->name, name))
        place++;
    return place;
}

static size_t count_values(const ScanFilter *filter)
{
    return filter->values->len;
}

/* NULL unless the filter is a test that bounds can answer. Queries see a uuid or a time as text. */
static const IcebergField *tested_field(const Reading *reading, const ScanFilter *filter)
{
    if (!filter->op)
        return NULL;
    const IcebergField *field = reading->schema->fields->pdata[column_of(reading, filter, 0)];
    bool is_respelled = field->type.kind == ICEBERG_UUID || field->type.kind == ICEBERG_TIME;
    return iceberg_type_is_nested(field->type) || (is_respelled && count_values(filter)) ? NULL
                                                                                         : field;
}

static bool collect_texts(void *texts, const UdfColumn *columns, idx_t rows,
                          GError **error G_GNUC_UNUSED)
{
    for (idx_t row = 0; row < rows; row++) {
        UdfText text = chunk_text(columns[0], row);
        g_ptr_array_add(texts, text.at ? g_string_new_len(text.at, (gssize)text.length) : NULL);
    }
    return true;
}

static void free_text(void *text)
{
    if (text)
        g_string_free(text, TRUE);
}

/* The constants of all tests that have no texts, in order, each a GString or NULL. */
static GPtrArray *evaluate_constants(const Reading *reading, GError **error)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < reading->filters->len; i++) {
        const ScanFilter *filter = reading->filters->pdata[i];
        const IcebergField *field = tested_field(reading, filter);
        for (size_t j = 0; field && !filter->texts->len && j < count_values(filter); j++) {
            const char *sql = filter->values->pdata[j];
            if (field->type.kind == ICEBERG_BINARY || field->type.kind == ICEBERG_FIXED)
                g_string_append_printf(list, "(%s),", sql);
            else
                g_string_append_printf(list, "encode((%s)%s::VARCHAR),", sql,
                                       iceberg_type_is_real(field->type) ? "::DOUBLE" : "");
        }
    }
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free_text);
    g_autofree char *sql = g_strdup_printf("SELECT unnest([%s])::BLOB", list->str);
    return !list->len || chunks_visit(reading->duck, sql, collect_texts, texts, error)
               ? g_steal_pointer(&texts)
               : NULL;
}

/*
 * Turns the test's local times into instants. Near a change of the clocks those are in another
 * order, so a bound is widened by the change, and an equality is left to the query.
 */
static bool aim_at_instants(IcebergTest test, IcebergValue *values)
{
    for (size_t i = 0; i < test.count; i++) {
        int64_t least = 0, most = 0;
        zone_bound_instant(zones_session(), (int64_t)values[i].integer, &least, &most);
        if (least != most && (test.op == TEST_IN || test.op == TEST_NOT_EQUAL))
            return false;
        values[i].integer = test.op == TEST_LESS || test.op == TEST_AT_MOST ? most : least;
    }
    return true;
}

static void add_test(GArray *tests, const IcebergField *field, const ScanFilter *filter,
                     IcebergOp op, IcebergValue *values, size_t count)
{
    IcebergTest test = {field->id, field->type, op, values, count, filter->partitions_only};
    if (field->type.kind != ICEBERG_TIMESTAMPTZ || aim_at_instants(test, values))
        g_array_append_val(tests, test);
}

/* A constant that the column cannot hold leaves the test to the query. Nothing equals NULL. */
static void add_tests(GArray *tests, const IcebergField *field, const ScanFilter *filter,
                      const GPtrArray *evaluated, size_t first, IcebergValue *values)
{
    size_t count = 0;
    IcebergBuffer unused;
    for (size_t i = 0; i < count_values(filter); i++) {
        char *given = filter->texts->len ? filter->texts->pdata[i] : NULL;
        const GString *text =
            given ? &(GString){given, strlen(given), 0} : evaluated->pdata[first + i];
        if (!text && g_str_equal(filter->op, "IN"))
            continue;
        if (!text ||
            !iceberg_value_parse(field->type, text->str, text->len, &unused, &values[count++]))
            return;
    }
    if (g_str_equal(filter->op, "BETWEEN")) {
        add_test(tests, field, filter, TEST_AT_LEAST, values, 1);
        add_test(tests, field, filter, TEST_AT_MOST, values + 1, 1);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(ops); i++)
        if (g_str_equal(filter->op, ops[i].name))
            add_test(tests, field, filter, ops[i].op, values, count);
}

static bool plan_by_tests(const Reading *reading, const IcebergSnapshot *snapshot,
                          IcebergPlan *plan, GError **error)
{
    g_autoptr(GPtrArray) texts = evaluate_constants(reading, error);
    if (!texts)
        return false;
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(IcebergTest));
    for (size_t i = 0, used = 0; i < reading->filters->len; i++) {
        const ScanFilter *filter = reading->filters->pdata[i];
        const IcebergField *field = tested_field(reading, filter);
        if (!field)
            continue;
        g_ptr_array_add(values, g_new0(IcebergValue, count_values(filter) + 1));
        add_tests(tests, field, filter, texts, used, values->pdata[values->len - 1]);
        used += filter->texts->len ? 0 : count_values(filter);
    }
    return iceberg_plan_scan(reading->metadata, snapshot, tests, reading->storage, plan, error);
}

static bool is_on_identities(const Reading *reading, const IcebergSpec *spec,
                             const ScanFilter *filter)
{
    for (size_t i = 0; i < filter->columns->len; i++) {
        const IcebergField *field = reading->schema->fields->pdata[column_of(reading, filter, i)];
        if (facts_identity_place(spec, field->id) < 0)
            return false;
    }
    return true;
}

GPtrArray *narrow_to_partitions(const Reading *reading)
{
    GPtrArray *filters = g_ptr_array_new();
    for (guint i = 0; i < reading->filters->len; i++)
        if (is_on_identities(reading, reading->metadata->spec, reading->filters->pdata[i]))
            g_ptr_array_add(filters, reading->filters->pdata[i]);
    return filters;
}

/* The query for the places, among `files`, of those whose partition fails the condition. */
static char *select_failing(const Reading *reading, const IcebergSpec *spec, const GPtrArray *files,
                            const char *condition)
{
    GString *sql = g_string_new("SELECT #1 FROM (SELECT #1 AS \" \"");
    for (guint i = 0; i < reading->columns->len; i++) {
        const Column *column = reading->columns->pdata[i];
        const IcebergField *field = reading->schema->fields->pdata[i];
        if (facts_identity_place(spec, field->id) < 0)
            continue;
        g_autofree char *type = engine_type(column->type);
        g_autofree char *value = facts_partition_value(reading->metadata, files, field, type, "#1");
        g_autofree char *local = instants_to_local(field, value ? value : "NULL");
        g_string_append_printf(sql, ", CAST(%s AS %s) AS ", local, type);
        text_append_quoted(sql, column->name, '"');
    }
    g_string_append_printf(sql, " FROM range(%u)) WHERE (%s) IS NOT TRUE", files->len, condition);
    return g_string_free(sql, FALSE);
}

typedef struct {
    const GPtrArray *files;
    GHashTable *failing;
} Sieve;

static bool collect_failing(void *data, const UdfColumn *columns, idx_t rows,
                            GError **error G_GNUC_UNUSED)
{
    const Sieve *sieve = data;
    for (idx_t row = 0; row < rows; row++)
        g_hash_table_add(sieve->failing, sieve->files->pdata[chunk_integer(columns[0], row)]);
    return true;
}

/* Any condition on identity partitions alone, such as an OR or a LIKE, is put to the engine. */
static bool find_failing(const Reading *reading, const IcebergSpec *spec, const GPtrArray *data,
                         GHashTable *failing, GError **error)
{
    g_autoptr(GString) condition = g_string_new(NULL);
    for (size_t i = 0; i < reading->filters->len; i++) {
        const ScanFilter *filter = reading->filters->pdata[i];
        if (!tested_field(reading, filter) && is_on_identities(reading, spec, filter))
            g_string_append_printf(condition, "%s(%s)", condition->len ? " AND " : "", filter->sql);
    }
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; condition->len && i < data->len; i++)
        if (((IcebergFile *)data->pdata[i])->spec_id == spec->id)
            g_ptr_array_add(files, data->pdata[i]);
    if (!files->len)
        return true;
    g_autofree char *sql = select_failing(reading, spec, files, condition->str);
    return chunks_visit(reading->duck, sql, collect_failing, &(Sieve){files, failing}, error);
}

bool narrow_plan(const Reading *reading, const IcebergSnapshot *snapshot, IcebergPlan *plan,
                 GError **error)
{
    if (!plan_by_tests(reading, snapshot, plan, error))
        return false;
    g_autoptr(GHashTable) failing = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < reading->metadata->specs->len; i++)
        if (!find_failing(reading, reading->metadata->specs->pdata[i], plan->data, failing, error))
            return false;
    for (guint i = plan->data->len; i-- > 0;)
        if (g_hash_table_contains(failing, plan->data->pdata[i]))
            g_ptr_array_remove_index(plan->data, i);
    iceberg_plan_trim_deletes(plan);
    return true;
}
