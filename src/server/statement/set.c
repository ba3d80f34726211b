#include "server/statement/set.h"

#include <string.h>

#include "base/error.h"
#include "server/core/tuning.h"
#include "wm/run/route.h"

#define IMPALA_COLUMNS "option string,value string,level string"
/* The loop goes through them. */
#define MAX_RESET_BYTES 16384

typedef struct {
    Variables *variables; /* a copy, if all are to be listed */
} Listing;

static const char *value_of(const Task *task, const Variables *variables, const char *name)
{
    g_autofree char *key = variables_canonical_name(name);
    if (g_str_equal(key, ZONE_SETTING))
        return zone_name(task->zone);
    const char *value = variables_get(variables, key);
    return value && tuning_is_secret(key) ? "(hidden)" : value;
}

/* Impala's shell shows only the regular and advanced options, unless it is asked for all. */
static void show_option(Task *task, const Variables *variables, const char *name, bool with_idle)
{
    g_autofree char *key = variables_canonical_name(name);
    const char *set = value_of(task, variables, name);
    bool is_idle = tuning_of(key) == TUNING_IGNORED;
    if (is_idle && !set && !with_idle)
        return;
    g_autofree char *option = g_ascii_strup(name, -1);
    g_autofree char *value = set ? route_unquote(set) : tuning_default(key);
    task_add_row(task, "ttt", option, value ? value : "", is_idle ? "DEVELOPMENT" : "REGULAR");
}

static void show(Task *task, const Variables *variables, const char *name)
{
    const char *value = value_of(task, variables, name);
    if (task->dialect == DIALECT_IMPALA)
        show_option(task, variables, name, true);
    else if (value)
        task_say(task, "%s=%s", name, value);
    else
        task_say(task, "%s is undefined", name);
}

/* Hive's word for all is -v. */
static void list(Task *task, const char *name)
{
    if (task->dialect != DIALECT_IMPALA)
        task_set_columns(task, "set string");
    if (name && !g_str_equal(name, "-v") && !g_str_equal(name, "all"))
        show(task, task_variables(task), name);
    else
        ((Listing *)task->state)->variables = variables_copy(task_variables(task));
}

static bool show_all(Task *task, GError **error G_GNUC_UNUSED)
{
    const Variables *variables = ((Listing *)task->state)->variables;
    bool in_impala = task->dialect == DIALECT_IMPALA;
    g_autoptr(GPtrArray) names = in_impala ? tuning_impala_options() : variables_names(variables);
    for (guint i = 0; i < names->len; i++)
        if (in_impala)
            show_option(task, variables, names->pdata[i], task->statement->name != NULL);
        else
            show(task, variables, names->pdata[i]);
    return true;
}

static const Stage *show_all_if_asked(const Task *task)
{
    static const Stage stages[] = {{.on_thread = show_all}, {0}};
    return ((Listing *)task->state)->variables ? stages : NULL;
}

static void end_listing(Task *task)
{
    const Listing *listing = task->state;
    if (listing->variables)
        variables_discard(listing->variables, task->server->disk);
}

/* A script that lacks a semicolon would otherwise lose its next statement without a word. */
static bool check_ends(const char *name, const char *value, GError **error)
{
    if (!g_regex_match_simple("[\\r\\n]|;\\s*\\S|^(true|false)\\s", value, G_REGEX_CASELESS, 0))
        return true;
    error_set(error, ERR_SYNTAX, "syntax error: more follows the value of %s", name);
    return error_hint(error, "Each SET is a statement of its own.");
}

/* Without the comments that end its lines. Java's own options may start with two dashes. */
static char *uncomment(const char *name, const char *value)
{
    if (g_str_has_suffix(name, "opts"))
        return g_strdup(value);
    g_autoptr(GRegex) comment = g_regex_new("(^|[\\s;])--.*", 0, 0, NULL);
    char *bare = g_strchomp(g_regex_replace_literal(comment, value, -1, 0, "", 0, NULL));
    if (g_str_has_suffix(bare, ";"))
        bare[strlen(bare) - 1] = '\0';
    return g_strstrip(bare);
}

static bool is_server_setting(const char *name)
{
    const SettingSpec *spec = setting_specs;
    while (spec->name && !g_str_equal(spec->name, name))
        spec++;
    return spec->name != NULL;
}

/* What does not hold here must not seem to. */
static void warn_if_idle(Task *task, const char *key, Tuning tuning)
{
    const char *nearest = tuning_near_miss(key);
    if (nearest)
        task_notice(task, NEAR_MISS_NOTICE, key, nearest);
    else if (tuning == TUNING_IGNORED)
        task_notice(task, "%s has no effect in Penstock", key);
    else if (tuning == TUNING_UNKNOWN && is_server_setting(key))
        task_notice(task, "%s is only a variable: SET does not change the server's setting", key);
    else if (tuning == TUNING_UNKNOWN && task->dialect == DIALECT_IMPALA)
        task_notice(task, "%.100s is only a variable: there is no such query option", key);
}

static bool assign(Task *task, const char *name, const char *value)
{
    g_autofree char *key = variables_canonical_name(name);
    Tuning tuning = tuning_of(key);
    g_autofree char *bare = tuning == TUNING_UNKNOWN ? NULL : uncomment(key, value);
    value = bare ? bare : value;
    if (bare && !check_ends(key, value, &task->error))
        return false;
    int engine = g_str_equal(key, ENGINE_SETTING) ? engine_kind_named(value) : -1;
    g_autoptr(Cluster) cluster =
        engine == ENGINE_REMOTE ? engine_cluster(task->server->engine, &task->error) : NULL;
    if (engine == ENGINE_REMOTE && !cluster)
        return false;
    if (!session_set_variable(task->session, key, value, &task->error))
        return false;
    if (engine < 0 && !g_str_has_prefix(key, HIVEVAR_PREFIX))
        warn_if_idle(task, key, tuning);
    return true;
}

static bool set(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    if (statement->name &&
        (strpbrk(statement->name, " \t\r\n") || g_str_has_suffix(statement->name, ":")))
        return error_set(error, ERR_SYNTAX, "syntax error: expected name=value after SET");
    if (task->dialect == DIALECT_IMPALA)
        task_set_columns(task, IMPALA_COLUMNS);
    if (statement->value)
        return assign(task, statement->name, statement->value);
    list(task, statement->name);
    return true;
}

const StatementType set_statement = {
    .stages = (const Stage[]){{.on_loop = set}, {.choose = show_all_if_asked}, {0}},
    .scope = SCOPE_CONTROL,
    .state_size = sizeof(Listing),
    .end = end_listing,
};

/* As in Hive, resetting all leaves the Hive variables, and so the application and the pool. */
static void reset_all(Session *session)
{
    g_autoptr(Variables) before = variables_copy(session->variables);
    g_autoptr(GPtrArray) names = variables_names(before);
    for (guint i = 0; i < names->len; i++)
        if (!g_str_has_prefix(names->pdata[i], HIVEVAR_PREFIX))
            session_unset_variable(session, names->pdata[i]);
}

static bool reset(Task *task, GError **error)
{
    const char *words = task->statement->name;
    if (words && strnlen(words, MAX_RESET_BYTES + 1) > MAX_RESET_BYTES)
        return error_set(error, ERR_LIMIT, "The names after RESET may take at most %d bytes",
                         MAX_RESET_BYTES);
    if (!words || g_str_equal(words, "all")) {
        reset_all(task->session);
    } else {
        g_auto(GStrv) names = g_strsplit_set(words, " ,\t\r\n", -1);
        for (char **name = names; *name; name++)
            session_unset_variable(task->session, *name);
    }
    return true;
}

const StatementType set_reset = {
    .stages = (const Stage[]){{.on_loop = reset}, {0}},
    .scope = SCOPE_CONTROL,
};
