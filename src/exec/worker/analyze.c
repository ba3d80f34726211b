#include "exec/worker/analyze.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/system.h"
#include "exec/worker/forward.h"
#include "exec/worker/scan/iceberg/lookup.h"
#include "exec/worker/shape.h"
#include "exec/worker/survey.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/text/label.h"
#include "sql/query/translate.h"
#include "sql/write/write.h"
#include "table/partition.h"

typedef struct {
    Store *store;
    const Viewer *viewer;
    Duck *duck;
    Survey *survey;
    json_t *policy; /* that is to be tried on the table which the query names, or NULL */
} Catalog;

static Table *find_table(void *data, const char *database, const char *name, const Table *view,
                         GError **error)
{
    const Catalog *catalog = data;
    g_autoptr(Table) table =
        survey_open(catalog->survey, view, PRIVILEGE_READ, database, name, error);
    if (table && !view && catalog->policy) {
        json_decref(table->policies);
        table->policies = json_pack("[O]", catalog->policy);
    }
    return table && table_check_readable(table, error) ? g_steal_pointer(&table) : NULL;
}

static Table *find_target(void *data, const char *database, const char *name, Privileges needed,
                          GError **error)
{
    const Catalog *catalog = data;
    Table *table = NULL;
    /* SELECT comes last, so that the table tells which columns may be read. */
    for (Privileges next = PRIVILEGE_ALTER; next; next >>= 1) {
        if (!(needed & next))
            continue;
        g_clear_pointer(&table, table_free);
        table = survey_open(catalog->survey, NULL, next == PRIVILEGE_SELECT ? PRIVILEGE_READ : next,
                            database, name, error);
        if (!table)
            break;
    }
    return table;
}

static GPtrArray *find_partition_keys(void *data G_GNUC_UNUSED, const Table *table, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < table->partition_keys; i++)
        g_ptr_array_add(keys, g_strdup(partition_key(table, i)->name));
    if (table->format != FORMAT_ICEBERG)
        return g_steal_pointer(&keys);
    g_autoptr(IcebergMetadata) metadata = lookup_metadata(table, error);
    if (!metadata)
        return NULL;
    for (guint i = 0; i < metadata->spec->count; i++) {
        const IcebergPartitionField *field = &metadata->spec->fields[i];
        g_autofree char *name = iceberg_schema_path(metadata->schema, field->source_id);
        if (name && field->transform.kind == TRANSFORM_IDENTITY)
            g_ptr_array_add(keys, text_fold(name));
    }
    return g_steal_pointer(&keys);
}

static char *evaluate(void *catalog, const char *sql, GError **error)
{
    g_autofree char *query = g_strconcat("SELECT ", sql, NULL);
    return duck_value(((Catalog *)catalog)->duck, query, error);
}

static Table *find_past(void *catalog, const Table *table, AsOf as_of, int64_t *snapshot_id,
                        GError **error)
{
    return lookup_past(((Catalog *)catalog)->duck, table, as_of, snapshot_id, error);
}

static bool is_system(const Table *table)
{
    return table_is_system(table);
}

static bool reads_only_system(const Translation *translation)
{
    for (guint i = 0; i < translation->scans->len; i++)
        if (!is_system(((Scan *)translation->scans->pdata[i])->table))
            return false;
    return translation->scans->len > 0 && !translation->writes->len;
}

static ScanSource source_of(const Catalog *catalog, const Table *table)
{
    if (!table_is_system(table))
        return SCAN_FILES;
    survey_begin_reading(catalog->survey);
    bool is_live = system_view_is_live(catalog->store, table);
    survey_end_reading(catalog->survey);
    return is_live ? SCAN_LIVE : SCAN_STORE;
}

static GPtrArray *list_scans(const Catalog *catalog, const Translation *translation,
                             JobReply *reply)
{
    GPtrArray *specs = job_reply_own_list(reply, g_ptr_array_new_with_free_func(g_free));
    for (guint i = 0; i < translation->scans->len; i++) {
        const Scan *scan = translation->scans->pdata[i];
        char *behind =
            scan->behind ? g_strjoin(".", scan->behind->database, scan->behind->name, NULL) : NULL;
        ScanSpec *spec = g_new(ScanSpec, 1);
        *spec = (ScanSpec){.table = scan->table,
                           .source = source_of(catalog, scan->table),
                           .filters = scan->filters,
                           .behind = job_reply_own(reply, behind, g_free),
                           .is_past = scan->is_past,
                           .snapshot_id = scan->snapshot_id,
                           .latest = scan->latest,
                           .sample = scan->sample,
                           .largest_first = scan->largest_first,
                           .row_ids = scan->row_ids};
        g_ptr_array_add(specs, spec);
    }
    return specs;
}

/* The vendor's guide has a query that takes a trigger's name for a field of a column. */
static void hint_at_misprint(const char *query, GError **error)
{
    g_autoptr(GRegex) misprint = g_regex_new("\\btrigger_name\\.(\\w+)", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(misprint, query, 0, &match)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        error_hint(error, "To pick one trigger, write WHERE TRIGGER_NAME = '%s'.", name);
    }
}

static GPtrArray *list_views(const Translation *translation)
{
    GPtrArray *views = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < translation->tables->len; i++) {
        const Table *table = translation->tables->pdata[i];
        FullName name = {table->database, table->name};
        if (table->format == FORMAT_VIEW)
            g_ptr_array_add(views, g_memdup2(&name, sizeof name));
    }
    return views;
}

static bool has_policies(const Translation *translation)
{
    for (guint i = 0; i < translation->tables->len; i++) {
        const Table *table = translation->tables->pdata[i];
        if (table->policies || table->has_restricted_source)
            return true;
    }
    return false;
}

/* The reply takes over the translation. */
static JobReply *describe(const Catalog *catalog, Translation *translation, SqlDialect form)
{
    g_autoptr(JobReply) reply = job_reply_new(REPLY_ANALYSIS);
    job_reply_own(reply, translation, (GDestroyNotify)translation_free);
    reply->analysis = (Analysis){
        .venue = reads_only_system(translation) ? VENUE_READER : VENUE_EXECUTOR,
        .sql = job_reply_own(reply, shape_for_wire(translation, form), g_free),
        .marker = translation->marker,
        .columns = translation->columns,
        .views = job_reply_own_list(reply, list_views(translation)),
        .barriers = translation->barriers,
        .used_now = translation->used_now,
        .used_macros = translation->used_macros,
        .has_policies = has_policies(translation),
        .writes = translation->writes,
        .derivations = translation->derivations,
    };
    reply->analysis.scans = list_scans(catalog, translation, reply);
    return g_steal_pointer(&reply);
}

static Translation *translate(const Translator *translator, const AnalyzeRequest *request,
                              GError **error)
{
    const char *text = request->text;
    WriteTranslator writer = {translator, find_target, evaluate};
    if (request->into)
        return write_translate_query(&writer, text, request->into, error);
    if (request->defines_view)
        return translate_view(translator, text, error);
    return write_is_statement(text) ? write_translate(&writer, text, error)
                                    : translate_query(translator, text, error);
}

static JobReply *analyze(Duck *duck, Store *store, Survey *survey, const AnalyzeRequest *request,
                         GError **error)
{
    const char *query = request->text;
    EngineSyntax syntax = duck_syntax(duck);
    SessionFacts facts = {request->user,   request->database, request->now,
                          zones_session(), request->manner,   request->proxy};
    const Viewer *viewer = request->viewer;
    if (request->remote_catalog && !write_is_statement(query) && !forward_is_needless(request))
        return forward_analyze(store, survey, request, error);
    Catalog catalog = {store, viewer, duck, survey, request->policy};
    Translator translator = {&syntax,
                             facts,
                             find_table,
                             &catalog,
                             find_past,
                             viewer->guarded,
                             request->in_time_travel,
                             request->macros,
                             find_partition_keys,
                             viewer->user};
    Translation *translation = translate(&translator, request, error);
    if (!translation) {
        hint_at_misprint(query, error);
        return NULL;
    }
    SqlDialect form = request->for_client ? request->manner.dialect : DIALECT_HIVE;
    if (form == DIALECT_IMPALA && !translation->writes->len)
        label_columns(query, translation->columns);
    return describe(&catalog, translation, form);
}

/* It runs nothing but the parser, and that is quicker so. */
bool analyze_set_up(Duck *duck, GError **error)
{
    return duck_run(duck, "PRAGMA disable_optimizer", error);
}

JobReply *analyze_query(Duck *duck, Store *store, const AnalyzeRequest *request, GError **error)
{
    g_autoptr(Survey) survey = survey_new(store, request->viewer);
    g_autoptr(GError) fault = NULL;
    g_autoptr(JobReply) reply = NULL;
    do {
        g_clear_error(&fault);
        job_reply_unref(reply);
        reply = analyze(duck, store, survey, request, &fault);
    } while (survey_must_repeat(survey));
    /* If the catalog could not be read, that is the cause of whatever else went wrong. */
    if (!survey_check(survey, error))
        return NULL;
    if (reply) {
        reply->in_full = request->in_full;
        reply->analysis.is_restricted = survey_met_restriction(survey);
        reply->analysis.sought = survey_list_names(survey, reply);
        if (request->into)
            reply->analysis.reads = job_reply_own_json(reply, survey_list_reads(survey));
    }
    survey_screen_error(survey, &fault);
    if (fault)
        g_propagate_error(error, g_steal_pointer(&fault));
    return g_steal_pointer(&reply);
}
