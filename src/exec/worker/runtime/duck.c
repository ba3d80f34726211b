#include "exec/worker/runtime/duck.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/runtime/pending.h"
#include "exec/worker/runtime/uplink.h"

#define UNION_ALL "UNION ALL"
#define MAX_MESSAGE 2000
#define KEPT_HEAD 400
#define KEPT_TREES_BYTES (4 << 20)
/*
 * Without a pause, this thread would spin while a worker thread holds the only task. The pause
 * grows with the wait, since each wake-up takes time from whoever has the core.
 */
#define MIN_PAUSE_US 50
#define MAX_PAUSE_US 2000
#define WAIT_PER_PAUSE 32

static const char *const options[][2] = {
    {"autoinstall_known_extensions", "false"},
    {"autoload_known_extensions", "false"},
    {"allow_community_extensions", "false"},
    /* Cached file contents would count as the next query's memory, and hide its reads. */
    {"enable_external_file_cache", "false"},
};

/* Division by zero is NULL, and NULLs sort as the largest values, as in Hive 4. */
#define SESSION_SETTINGS                                                                           \
    "SET errors_as_json = true; SET ieee_floating_point_ops = false; "                             \
    "SET default_null_order = 'nulls_last_on_asc_first_on_desc'; SET TimeZone = 'UTC'; "

static const struct {
    const char *exception;
    ErrorCode code;
} error_codes[] = {
    {"Parser", ERR_SYNTAX},     {"Binder", ERR_INVALID}, {"Catalog", ERR_INVALID},
    {"Permission", ERR_DENIED}, {"IO", ERR_STORAGE},     {"Out of Memory", ERR_KILLED},
    {"INTERNAL", ERR_INTERNAL}, {"FATAL", ERR_INTERNAL}, {"Not implemented", ERR_UNSUPPORTED},
};

/* A message may quote a long value, and give the cause and the file after it. */
static char *without_middle(const char *message)
{
    size_t length = strlen(message);
    if (length <= MAX_MESSAGE)
        return g_strdup(message);
    g_autofree char *head = text_shorten(message, KEPT_HEAD);
    return g_strconcat(
        head, g_utf8_find_next_char(message + length - MAX_MESSAGE + KEPT_HEAD, NULL), NULL);
}

bool duck_fail(const char *report, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(report ? report : "The engine failed", -1);
    const char *object = strchr(valid, '{');
    g_autoptr(json_t) details = object ? json_loads(object, 0, NULL) : NULL;
    const char *message = json_text_of(details, "exception_message");
    ErrorCode code = ERR_DATA;
    for (size_t i = 0; i < G_N_ELEMENTS(error_codes); i++)
        if (json_text_is(details, "exception_type", error_codes[i].exception))
            code = error_codes[i].code;
    g_autofree char *shown = without_middle(message ? message : valid);
    return error_set(error, code, "%s", g_strchomp(shown));
}

bool duck_run(Duck *duck, const char *sql, GError **error)
{
    if (!duck->functions->register_needed(duck, sql, error))
        return false;
    g_auto(duckdb_result) result = {0};
    return duckdb_query(duck->connection, sql, &result) == DuckDBSuccess ||
           duck_fail(duckdb_result_error(&result), error);
}

bool duck_goes_on(GError **error)
{
    return !uplink_is_cancelled() || error_set(error, ERR_CANCELLED, "Query was cancelled");
}

/* A new statement first waits for the tasks of the last to end. */
void duck_drop_query(Duck *duck)
{
    duckdb_interrupt(duck->connection);
    duck_run(duck, "SELECT 1", NULL);
}

static bool run_to_first_rows(duckdb_pending_result pending, GError **error)
{
    duckdb_pending_state state = DUCKDB_PENDING_RESULT_NOT_READY;
    int64_t worked_at = g_get_monotonic_time();
    while (state != DUCKDB_PENDING_RESULT_READY && state != DUCKDB_PENDING_ERROR) {
        if (!duck_goes_on(error))
            return false;
        state = duckdb_pending_execute_task(pending);
        int64_t now = g_get_monotonic_time();
        if (state == DUCKDB_PENDING_NO_TASKS_AVAILABLE)
            uplink_doze(CLAMP((now - worked_at) / WAIT_PER_PAUSE, MIN_PAUSE_US, MAX_PAUSE_US));
        else
            worked_at = now;
    }
    return state != DUCKDB_PENDING_ERROR || duck_fail(duckdb_pending_error(pending), error);
}

bool duck_execute(Duck *duck, const char *sql, duckdb_result *result, GError **error)
{
    if (!duck->functions->register_needed(duck, sql, error))
        return false;
    g_auto(duckdb_pending_result) pending = NULL;
    if (!pending_start(duck->connection, sql, &pending))
        return duck_fail(duckdb_pending_error(pending), error);
    g_auto(duckdb_result) unwanted = {0};
    duckdb_result *rows = result ? result : &unwanted;
    return run_to_first_rows(pending, error) &&
           (duckdb_execute_pending(pending, rows) == DuckDBSuccess ||
            duck_fail(duckdb_result_error(rows), error));
}

/* Whether all its unions form one chain, inside the same pair of brackets. */
static bool has_flat_unions(const char *sql)
{
    int depth = 0;
    int chain_depth = -1;
    bool is_closed = false;
    for (const char *at = sql; at && (at = strpbrk(at, "'\"()U")); at = at ? at + 1 : NULL) {
        if (*at == '(') {
            depth++;
        } else if (*at == ')') {
            is_closed |= --depth < chain_depth;
        } else if (*at != 'U') {
            at = strchr(at + 1, *at);
        } else if (strncmp(at, UNION_ALL, strlen(UNION_ALL)) == 0) {
            if (is_closed || (chain_depth >= 0 && depth != chain_depth))
                return false;
            chain_depth = depth;
        }
    }
    return true;
}

/*
 * To stream rows in order from many threads, the engine numbers their batches. It numbers a union
 * on the right of another out of turn, and drops those rows. A source that has no batches, even
 * with no rows, makes it do without the numbers.
 */
char *duck_streamable(const char *sql, guint columns)
{
    if (has_flat_unions(sql))
        return g_strdup(sql);
    GString *shaped = g_string_new(NULL);
    g_string_printf(shaped, "(%s) " UNION_ALL " SELECT NULL", sql);
    for (guint i = 1; i < columns; i++)
        g_string_append(shaped, ", NULL");
    return g_string_free(g_string_append(shaped, " WHERE random() < 0"), FALSE);
}

void duck_replace_error(const GError *fault, GError **error)
{
    if (!fault)
        return;
    g_clear_error(error);
    *error = g_error_copy(fault);
}

bool duck_add_scan(Duck *duck, const char *name, duckdb_table_function_bind_t bind,
                   duckdb_table_function_init_t begin, duckdb_table_function_init_t join,
                   duckdb_table_function_t scan)
{
    g_auto(duckdb_logical_type) index = duckdb_create_logical_type(DUCKDB_TYPE_INTEGER);
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_table_function_set_name(function, name);
    duckdb_table_function_add_parameter(function, index);
    duckdb_table_function_supports_projection_pushdown(function, true);
    duckdb_table_function_set_bind(function, bind);
    duckdb_table_function_set_init(function, begin);
    duckdb_table_function_set_local_init(function, join);
    duckdb_table_function_set_function(function, scan);
    duckdb_state state = duckdb_register_table_function(duck->connection, function);
    duckdb_destroy_table_function(&function);
    return state == DuckDBSuccess;
}

static bool open_database(Duck *duck, int threads, const char *spill_dir, GError **error)
{
    g_autofree char *thread_count = g_strdup_printf("%d", threads);
    duckdb_config config = NULL;
    duckdb_create_config(&config);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        duckdb_set_config(config, options[i][0], options[i][1]);
    duckdb_set_config(config, "threads", thread_count);
    duckdb_set_config(config, "temp_directory", spill_dir ? spill_dir : "");

    char *report = NULL;
    bool opened = duckdb_open_ext(NULL, &duck->database, config, &report) == DuckDBSuccess &&
                  duckdb_connect(duck->database, &duck->connection) == DuckDBSuccess;
    if (!opened)
        duck_fail(report, error);
    duckdb_free(report);
    duckdb_destroy_config(&config);
    return opened;
}

Duck *duck_open(int threads, char *const *data_dirs, const char *spill_dir,
                const DuckFunctions *functions, GError **error)
{
    g_autoptr(GString) setup = g_string_new(SESSION_SETTINGS "SET allowed_directories = [");
    for (char *const *folder = data_dirs; folder && *folder; folder++) {
        text_append_quoted(setup, *folder, '\'');
        g_string_append_c(setup, ',');
    }
    g_string_append(setup, "]; SET enable_external_access = false");

    g_autofree Duck *duck = g_new0(Duck, 1);
    duck->threads = threads;
    duck->functions = functions;
    duck->trees = cache_new(KEPT_TREES_BYTES);
    duck->made_functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (!open_database(duck, threads, spill_dir, error) ||
        !functions->register_all(duck->connection, error) || !duck_run(duck, setup->str, error))
        return NULL;
    return g_steal_pointer(&duck);
}

static char *first_text(duckdb_result result)
{
    g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(result);
    duckdb_string_t *text = duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0));
    return g_strndup(duckdb_string_t_data(text), duckdb_string_t_length(*text));
}

/* Calls a function from text to text, which is prepared at its first use. */
static char *call(Duck *duck, duckdb_prepared_statement *statement, const char *sql,
                  const char *argument, GError **error)
{
    if (!*statement && duckdb_prepare(duck->connection, sql, statement) != DuckDBSuccess) {
        duck_fail(duckdb_prepare_error(*statement), error);
        duckdb_destroy_prepare(statement);
        return NULL;
    }
    if (duckdb_bind_varchar(*statement, 1, argument) != DuckDBSuccess) {
        error_set(error, ERR_INVALID, "The query has a string that is not valid UTF-8");
        return NULL;
    }
    g_auto(duckdb_result) result = {0};
    if (duckdb_execute_prepared(*statement, &result) != DuckDBSuccess) {
        duck_fail(duckdb_result_error(&result), error);
        return NULL;
    }
    return first_text(result);
}

char *duck_value(Duck *duck, const char *sql, GError **error)
{
    if (!duck->functions->register_needed(duck, sql, error))
        return NULL;
    g_auto(duckdb_result) result = {0};
    if (duckdb_query(duck->connection, sql, &result) == DuckDBSuccess)
        return first_text(result);
    duck_fail(duckdb_result_error(&result), error);
    return NULL;
}

/* Literals are parameters by now, so queries that differ only in them are parsed once. */
static char *sql_to_json(void *engine, const char *sql, GError **error)
{
    Duck *duck = engine;
    const char *known = cache_find(duck->trees, sql);
    if (known)
        return g_strdup(known);
    char *tree =
        call(duck, &duck->serialize,
             "SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_default := true)", sql,
             error);
    if (tree)
        cache_keep(duck->trees, sql, tree);
    return tree;
}

EngineSyntax duck_syntax(Duck *duck)
{
    return (EngineSyntax){sql_to_json, duck};
}
