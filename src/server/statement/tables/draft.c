#include "server/statement/tables/draft.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/change.h"
#include "server/core/temporaries.h"
#include "server/core/tuning.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/subject.h"
#include "sql/token.h"
#include "table/avro/declared.h"
#include "table/declaration.h"
#include "table/fence.h"
#include "table/location.h"

static void make_own(json_t **object)
{
    g_autoptr(json_t) shared = *object;
    *object = json_copy(shared);
}

Table *draft_of(const Task *task)
{
    Findings *findings = findings_of(task);
    if (findings->draft)
        return findings->draft;
    Table *draft = findings->draft = table_copy(task->statement->draft);
    draft->comment = g_strdup(task->statement->draft->comment);
    draft->view_fields = json_object();
    draft->view_sources = json_object();
    make_own(&draft->properties);
    make_own(&draft->serde_properties);
    make_own(&draft->partitions);
    json_decref(draft->declaration);
    draft->declaration = json_deep_copy(task->statement->draft->declaration);
    return draft;
}

bool draft_mark_session(Task *task, GError **error G_GNUC_UNUSED)
{
    if (!task->statement->temporary)
        return true;
    g_autoptr(Sponsor) sponsor = stages_sponsor(task);
    task->viewer->session = temporaries_mark(task->session, sponsor);
    return true;
}

bool draft_check_name(Task *task, Store *store, GError **error)
{
    subject_adopt_database(task, store, task->database);
    return subject_check_database(task, store, error) &&
           subject_check_writable(task->database, error) &&
           subject_check_new_name(task->statement->name, error);
}

bool draft_check_free(Task *task, Store *store, GError **error)
{
    if (!draft_check_name(task, store, error))
        return false;
    const Statement *statement = task->statement;
    int64_t session = statement->temporary ? task->viewer->session : 0;
    task->settled = !catalog_check_free(store, session, task->database, statement->name,
                                        statement->tolerant ? NULL : error);
    return !task->settled || statement->tolerant;
}

void draft_stamp(Task *task)
{
    Table *draft = draft_of(task);
    draft->database = g_strdup(task->database);
    draft->name = g_strdup(task->statement->name);
    draft->owner = g_strdup(task->viewer->user);
    draft->create_time = g_get_real_time() / G_USEC_PER_SEC;
    draft->session = task->statement->temporary ? task->viewer->session : 0;
}

static void copy_column(GPtrArray *columns, const Column *column)
{
    columns_add(columns, column->name, column->type, column->comment);
}

Table *draft_copy_other(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    const char *database =
        statement->other_database ? statement->other_database : task->session_database;
    Table *other = catalog_open_definition(store, task->viewer, PRIVILEGE_SELECT, database,
                                           statement->other_name, error);
    if (!other || !table_check_readable(other, error)) {
        g_clear_pointer(&other, table_free);
        return NULL;
    }
    for (guint i = 0; i < other->columns->len; i++)
        copy_column(draft_of(task)->columns, other->columns->pdata[i]);
    draft_of(task)->partition_keys = other->partition_keys;
    declaration_copy_layout(draft_of(task), other);
    if (!statement->names_format && !statement->says_iceberg && !table_is_view(other))
        declaration_copy_format(draft_of(task), other);
    return other;
}

static const Format *format_of_setting(const char *value)
{
    g_autofree char *upper = g_ascii_strup(value, -1);
    g_autofree char *file = g_strconcat(upper, "FILE", NULL);
    g_auto(GStrv) words = g_strsplit(upper, "_", -1);
    g_autofree char *joined = g_strjoinv("", words);
    const Format *format = format_by_name(joined);
    return format ? format : format_by_name(file);
}

bool draft_take_default_format(Task *task, GError **error)
{
    static const char *const settings[] = {MANAGED_FORMAT_SETTING, FORMAT_SETTING,
                                           IMPALA_FORMAT_SETTING};
    const Statement *statement = task->statement;
    Table *draft = draft_of(task);
    if (statement->names_format || statement->other_name || statement->says_iceberg ||
        statement->materialized)
        return true;
    const Format *format = NULL;
    for (size_t i = !draft->managed; !format && i < G_N_ELEMENTS(settings); i++) {
        const char *value = variables_get(task_variables(task), settings[i]);
        if (!value || tuning_is(value, "none"))
            continue;
        format = format_of_setting(value);
        if (draft->format != FORMAT_ICEBERG &&
            (!format || !format->name || format == &formats[FORMAT_ICEBERG])) {
            error_set(error, ERR_UNSUPPORTED, "An external table cannot take its format from %s=%s",
                      settings[i], value);
            return error_hint(error, "Give it STORED AS.");
        }
    }
    findings_of(task)->has_default_format = format != NULL;
    if (format == &formats[FORMAT_ICEBERG])
        return true;
    declaration_set_format(draft->declaration, format ? format : &formats[FORMAT_TEXT], NULL);
    if (!format)
        json_object_set_new(draft->declaration, DECLARED_IMPLIED, json_true());
    return true;
}

bool draft_take_avro_schema(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    g_autoptr(Table) files = declaration_as_files(draft);
    if (!avro_schema_property(files))
        return true;
    g_autoptr(GPtrArray) columns = avro_declared_columns(files, task->data_dirs, error);
    if (columns)
        table_take_stored_columns(draft, columns);
    return columns != NULL;
}

static char *find_first_file(const char *path, const Storage *storage, GError **error)
{
    g_auto(FileList) files = {0};
    if (!location_list_files(path, storage, &files, error))
        return NULL;
    if (files.paths->len)
        return g_strdup(files.paths->pdata[0]);
    error_set(error, ERR_NOT_FOUND, "%s has no files", path);
    return NULL;
}

static bool check_file(Task *task, GError **error)
{
    const char *given = task->statement->like_file;
    if (!given)
        return true;
    const Table *draft = draft_of(task);
    g_autoptr(Storage) storage = fence_storage(draft, given, task->data_dirs);
    g_autofree char *path = location_check(given, storage, error);
    /* The worker reaches all of data_dirs, so under a grant it is given a real file. */
    findings_of(task)->like_file = path && task->viewer->guarded
                                       ? find_first_file(path, storage, error)
                                       : g_steal_pointer(&path);
    fence_explain(draft, given, error);
    return findings_of(task)->like_file != NULL;
}

static void ask_for_file_columns(Task *task, Errand *errand)
{
    errand->inspect = (InspectRequest){findings_of(task)->like_file, task->statement->like_format};
}

static bool take_file_columns(Task *task, GError **error)
{
    const char *file = findings_of(task)->like_file;
    if (!file)
        return true;
    const GPtrArray *in_file = task->reply->columns;
    if (!in_file->len)
        return error_set(error, ERR_DATA, "%s has no columns", file);
    table_take_stored_columns(draft_of(task), in_file);
    return true;
}

const Stage draft_read_file[] = {
    {.on_thread = check_file},
    {.for_engine = ask_for_file_columns},
    {.on_thread = take_file_columns},
    {0},
};

/* The head is blanked and not cut, so that an error has the line and column that the user sees. */
void draft_analyze_query(Task *task, Errand *errand)
{
    const char *query = task->text + task->statement->query_offset;
    GString *text = g_string_new(NULL);
    for (const char *at = task->text + text_mark_length(task->text); at < query;
         at = g_utf8_next_char(at))
        g_string_append_c(text, *at == '\n' ? *at : ' ');
    errand->query = g_string_free(g_string_append(text, query), FALSE);
    errand->analysis_only = true;
}

/* Up to its last token but a semicolon. */
bool draft_take_query_columns(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    const GPtrArray *results = task->analysis->columns;
    for (guint i = 0; i < results->len; i++) {
        const Column *result = results->pdata[i];
        g_autofree char *name = text_fold(result->name);
        if (result->type.kind >= TYPE_VOID || !catalog_holds_type(result->type)) {
            g_autofree char *type = datatype_format(result->type);
            return error_set(error, ERR_INVALID, "The column %s cannot have the type %s; CAST it",
                             name, type);
        }
        columns_add(draft->columns, name, result->type, NULL);
    }
    return true;
}

void draft_analyze_insert(Task *task, Errand *errand)
{
    draft_analyze_query(task, errand);
    errand->into = (WriteTarget){task->table, task->analysis->columns, .replaces_all = false};
}

char *draft_query_text(const Task *task)
{
    const char *query = task->text + task->statement->query_offset;
    g_autoptr(Lexer) lexer = lexer_new(query);
    size_t length = 0;
    for (Token token; (token = lexer_next(lexer)).kind != TOKEN_END;)
        length = token_is(token, ";") ? length : token.offset + token.length;
    return g_strndup(query, length);
}

void draft_keep_query(Task *task)
{
    Table *draft = draft_of(task);
    draft->view_text = draft_query_text(task);
    draft->view_database = g_strdup(task->session_database);
    json_object_set_new(draft->declaration, DECLARED_MANNER, manner_to_json(task->manner));
}

bool draft_check_query(const Task *task, GError **error)
{
    if (task->analysis->used_macros) {
        error_set(error, ERR_INVALID, "A view cannot call a temporary macro");
        return error_hint(error, "Write its expression out.");
    }
    for (guint i = 0; i < task->analysis->scans->len; i++) {
        const Table *table = ((const ScanSpec *)task->analysis->scans->pdata[i])->table;
        if (table->session)
            return error_set(error, ERR_INVALID, "A view cannot read the temporary table %s",
                             table->name);
    }
    return true;
}
