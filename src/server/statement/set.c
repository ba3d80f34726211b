#include "server/statement/set.h"

#include <string.h>

#include "base/error.h"
#include "server/core/tuning.h"

typedef struct {
    Variables *variables; /* a copy, if all are to be listed */
} Listing;

static void show(Task *task, const Variables *variables, const char *name)
{
    g_autofree char *key = variables_canonical_name(name);
    const char *value =
        g_str_equal(key, ZONE_SETTING) ? zone_name(task->zone) : variables_get(variables, key);
    g_autofree char *line =
        value ? g_strconcat(name, "=", value, NULL) : g_strconcat(name, " is undefined", NULL);
    task_add_row(task, "t", line);
}

/* Hive's word for all is -v. */
static void list(Task *task, const char *name)
{
    task_set_columns(task, "set string");
    if (name && !g_str_equal(name, "-v") && !g_str_equal(name, "all"))
        show(task, task->session->variables, name);
    else
        ((Listing *)task->state)->variables = variables_copy(task->session->variables);
}

static bool show_all(Task *task, GError **error G_GNUC_UNUSED)
{
    const Listing *listing = task->state;
    g_autoptr(GPtrArray) names = variables_names(listing->variables);
    for (guint i = 0; i < names->len; i++)
        show(task, listing->variables, names->pdata[i]);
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

/* An unknown name may be a limit of another server's, which must not seem to hold here. */
static bool assign(Task *task, const char *name, const char *value)
{
    g_autofree char *key = variables_canonical_name(name);
    Tuning tuning = tuning_of(key);
    if (tuning == TUNING_UNKNOWN && !g_str_has_prefix(key, HIVEVAR_PREFIX) &&
        !g_str_has_prefix(name, HIVECONF_PREFIX)) {
        error_set(&task->error, ERR_UNSUPPORTED, "Unknown setting %s", name);
        return error_hint(&task->error, "A variable of your own is SET " HIVEVAR_PREFIX "%s=...",
                          name);
    }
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
    if (tuning == TUNING_IGNORED && engine < 0)
        task_notice(task, "%s has no effect in Penstock", key);
    return true;
}

static bool set(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    if (statement->name &&
        (strpbrk(statement->name, " \t\r\n") || g_str_has_suffix(statement->name, ":")))
        return error_set(error, ERR_SYNTAX, "syntax error: expected name=value after SET");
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

static bool reset(Task *task, GError **error G_GNUC_UNUSED)
{
    const char *words = task->statement->name;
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
