#include "exec/worker/execute.h"

#include <inttypes.h>
#include <malloc.h>

#include "base/error.h"
#include "base/units.h"
#include "exec/worker/hidden.h"
#include "exec/worker/runtime/meter.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/iceberg/facts.h"
#include "exec/worker/scan/iceberg/iceberg.h"
#include "exec/worker/scan/relation.h"
#include "exec/worker/scan/scanners.h"
#include "exec/worker/scan/shared/constants.h"
#include "exec/worker/scan/system/system.h"
#include "exec/worker/stream.h"
#include "exec/worker/trace/tables.h"
#include "exec/worker/trace/tally.h"
#include "exec/worker/udf/functions.h"
#include "exec/worker/write/load.h"
#include "exec/worker/write/statement.h"
#include "sql/query/blame.h"
#include "sql/query/translate.h"
#include "storage/path.h"
#include "storage/remote/work.h"
#include "table/format.h"
#include "table/veil.h"

/* The engine's own count misses much of what it holds, so it must spill well before the limit. */
#define ENGINE_MEMORY_PERCENT 40
#define LAST_TRY_MEMORY_PERCENT 70
/* Below this, memory kept from one query speeds up the next and is not worth giving back. */
#define KEPT_MEMORY (32 * MIB)

static bool set_limits(Runner *runner, const ExecuteRequest *request, GError **error)
{
    g_autofree char *limits = g_strdup_printf(
        "SET memory_limit = '%" PRId64 "B'; SET max_temp_directory_size = '%" PRId64 "B'",
        request->limits.memory / 100 *
            (runner->spent ? LAST_TRY_MEMORY_PERCENT : ENGINE_MEMORY_PERCENT),
        request->limits.spill);
    if (g_strcmp0(limits, runner->limits) == 0)
        return true;
    g_clear_pointer(&runner->limits, g_free);
    if (!duck_run(runner->duck, limits, error))
        return false;
    runner->limits = g_steal_pointer(&limits);
    return true;
}

/* Puts a store's fault, if there was one, in place of what came of it. */
static bool blame_store(const Table *table, GError **error)
{
    if (!remote_job_fault(error))
        return false;
    if (table)
        g_prefix_error(error, "%s.%s: ", table->database, table->name);
    return true;
}

/* NULL if it lies in no table's own folder. */
static const Table *table_at(const Analysis *analysis, const char *path)
{
    guint scans = analysis->scans->len;
    for (guint i = 0; path && i < scans + analysis->writes->len; i++) {
        const Table *table = i < scans ? ((ScanSpec *)analysis->scans->pdata[i])->table
                                       : ((WriteSpec *)analysis->writes->pdata[i - scans])->table;
        g_autofree char *folder = table->location ? path_tidy(table->location) : NULL;
        if (folder && path_lies_in(path, folder))
            return table;
    }
    return NULL;
}

static char *find_rows(Runner *runner, const ScanSpec *scan, guint index, GError **error)
{
    const Table *table = scan->table;
    if (scan->source != SCAN_FILES)
        return system_relation(runner->duck, scan, index, error);
    if (table->catalog == CATALOG_METASTORE || table->format == FORMAT_ORC ||
        table->format == FORMAT_ICEBERG)
        constants_spell(runner->duck, table, scan->filters);
    if (table->format != FORMAT_ICEBERG)
        return relation_of_files(runner->duck, scan, runner->data_dirs, error);
    g_autoptr(Storage) storage = iceberg_storage(table, runner->warehouse_dir, runner->data_dirs);
    return iceberg_relation(runner->duck, scan, storage, error);
}

static char *bind_table(Runner *runner, const ScanSpec *scan, guint index, GError **error)
{
    g_autofree char *relation = find_rows(runner, scan, index, error);
    return blame_store(scan->table, error) ? NULL : g_steal_pointer(&relation);
}

static char *bind_scan(Runner *runner, const Analysis *analysis, guint index, GError **error)
{
    const ScanSpec *scan = analysis->scans->pdata[index];
    const char *view = scan->behind;
    tables_begin_scan(scan->table->database, scan->table->name);
    if (!view)
        return bind_table(runner, scan, index, error);
    if (!hidden_check_constants(runner->duck, scan, error))
        return NULL;
    char *relation = bind_table(runner, scan, index, error);
    if (!relation)
        hidden_withhold(analysis, view, error);
    return relation ? hidden_apply_filters(scan, relation) : NULL;
}

static bool may_have_dictionaries(const ScanSpec *scan)
{
    return scan->source == SCAN_FILES && !formats[scan->table->format].is_text;
}

static char *bind_inpath(Runner *runner, const ScanSpec *scan, const WriteSpec *write,
                         json_t **loaded, GError **error)
{
    g_autofree char *relation = load_relation(runner, scan->table, write, loaded, error);
    return blame_store(scan->table, error) ? NULL : g_steal_pointer(&relation);
}

static GPtrArray *bind_tables(Runner *runner, const ExecuteRequest *request, json_t **loaded,
                              GError **error)
{
    const GPtrArray *scans = request->analysis->scans;
    const WriteSpec *write = request->orders ? request->analysis->writes->pdata[0] : NULL;
    g_autoptr(GPtrArray) relations = g_ptr_array_new_with_free_func(g_free);
    bool bound = true;
    for (guint i = 0; bound && i < scans->len; i++) {
        const ScanSpec *scan = scans->pdata[i];
        char *relation = write && write->load ? bind_inpath(runner, scan, write, loaded, error)
                                              : bind_scan(runner, request->analysis, i, error);
        bound = relation != NULL;
        /* The engine would apply the keys of a later join to the rows before a LIMIT. */
        if (bound && (scan->sample.kind == SAMPLE_ROWS ||
                      (runner->hides_scans && may_have_dictionaries(scan))))
            relation = relation_made_opaque(relation);
        g_ptr_array_add(relations, relation);
    }
    return bound ? g_steal_pointer(&relations) : NULL;
}

static bool run_bound(Runner *runner, const ExecuteRequest *request, const GPtrArray *relations,
                      json_t *loaded, JobReply *reply, Sent *sent, GError **error)
{
    if (request->orders)
        return statement_write(runner, request, relations, loaded, reply, error);
    g_autofree char *sql =
        translation_with_scans(request->analysis->sql, request->analysis->marker, relations);
    return stream_query(runner->duck, sql, request->analysis->columns, sent, error);
}

/* Sets *relations to those of the request's tables, if they can be bound. */
static bool run(Runner *runner, const ExecuteRequest *request, GPtrArray **relations,
                JobReply *reply, Sent *sent, GError **error)
{
    g_clear_pointer(relations, g_ptr_array_unref);
    g_autoptr(json_t) loaded = NULL;
    tables_start_afresh();
    if (!set_limits(runner, request, error) ||
        !(*relations = bind_tables(runner, request, &loaded, error)))
        return false;
    tally_follow_plans(true);
    bool succeeded = run_bound(runner, request, *relations, loaded, reply, sent, error);
    tally_follow_plans(false);
    return succeeded;
}

static bool is_out_of_spill(const GError *fault)
{
    return strstr(fault->message, "max_temp_directory_size") != NULL;
}

static bool give_up_threads(Runner *runner, GError **error)
{
    runner->spent = true;
    return duck_run(runner->duck, "SET threads = 1", error);
}

/* Each thread of a grouping needs hundreds of megabytes to spill at all, so one alone may fit. */
static bool prepare_last_try(Runner *runner, const GError *fault)
{
    if (runner->spent || error_code(fault) != ERR_KILLED || is_out_of_spill(fault) ||
        uplink_metric(METRIC_ROWS_RETURNED) > 0)
        return false;
    return give_up_threads(runner, NULL);
}

/*
 * The engine takes it that our functions never fail. So it gives them all of a file's dictionary,
 * with the values of rows that were deleted, or that a WHERE or a CASE keeps from them.
 */
static bool prepare_opaque_try(Runner *runner, const ExecuteRequest *request)
{
    if (!udf_take_failure() || runner->hides_scans)
        return false;
    const GPtrArray *scans = request->analysis->scans;
    for (guint i = 0; i < scans->len; i++)
        runner->hides_scans |= may_have_dictionaries(scans->pdata[i]);
    return runner->hides_scans;
}

static void forget_failed_try(void)
{
    uplink_count(METRIC_INPUT_FILES, -uplink_metric(METRIC_INPUT_FILES));
    uplink_count(METRIC_INPUT_DIRECTORIES, -uplink_metric(METRIC_INPUT_DIRECTORIES));
    uplink_count(METRIC_ROWS_RETURNED, -uplink_metric(METRIC_ROWS_RETURNED));
}

JobReply *execute_query(Runner *runner, const ExecuteRequest *request, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(JobReply) reply = job_reply_new(request->orders ? REPLY_CHANGE : REPLY_ROWS_SENT);
    meter_begin_query();
    veil_draw(request->veil);
    g_autoptr(Stores) stores = stores_current();
    uplink_count(METRIC_HAS_STORES, stores != NULL);
    scanners_begin_query(request->analysis->sql);
    runner->hides_scans = false;
    udf_take_failure();
    Sent sent = {0};
    g_autoptr(GPtrArray) relations = NULL;
    if (!udf_needs_one_thread(request->analysis->sql) || give_up_threads(runner, &fault))
        run(runner, request, &relations, reply, &sent, &fault);
    if (fault && error_code(fault) == ERR_CANCELLED) {
        duck_drop_query(runner->duck);
        g_clear_pointer(&relations, g_ptr_array_unref);
    }
    while (fault && !uplink_is_cancelled() &&
           (scanners_prepare_retry(fault) || prepare_last_try(runner, fault) ||
            prepare_opaque_try(runner, request))) {
        g_clear_error(&fault);
        forget_failed_try();
        run(runner, request, &relations, reply, &sent, &fault);
    }
    if (fault && relations) {
        scanners_explain(&fault);
        system_explain(&fault);
        blame_store(table_at(request->analysis, remote_job_fault(NULL)), &fault);
        hidden_screen(runner->duck, request->analysis, relations, &fault);
    }
    veil_draw(NULL);
    meter_end_query();
    if (!fault)
        return g_steal_pointer(&reply);
    /* The engine may leave a spill file behind when it fails, and that goes with the process. */
    runner->spent |= error_code(fault) == ERR_KILLED || uplink_metric(METRIC_SPILLED_BYTES) > 0;
    /* The engine's advice is about settings that no user can reach. */
    if (error_code(fault) != ERR_KILLED)
        g_propagate_error(error, g_steal_pointer(&fault));
    else if (is_out_of_spill(fault))
        error_set(error, ERR_KILLED, "Query killed: it spilled more than the server's spill_limit");
    else
        error_set(error, ERR_KILLED, "Query killed: it needs more memory than %s",
                  request->limits.memory_name);
    blame_clean(request->analysis->marker, error);
    return NULL;
}

JobReply *execute_inspection(Runner *runner, const InspectRequest *request, GError **error)
{
    GPtrArray *columns =
        scanners_infer_columns(request->format, request->location, runner->data_dirs, error);
    return columns ? job_reply_columns(columns) : NULL;
}

void execute_tidy(Runner *runner)
{
    scanners_end_query(runner->duck);
    facts_forget();
    system_end_query(runner->duck);
    if (meter_memory() <= KEPT_MEMORY)
        return;
    /* Setting its limit is what makes the engine return memory to the system. */
    if (runner->limits)
        duck_run(runner->duck, runner->limits, NULL);
    malloc_trim(0);
}
