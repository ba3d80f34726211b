#include "cli/ops/plans.h"

#include "base/error.h"
#include "cli/ops/ask.h"
#include "cli/ops/groups.h"
#include "cli/shell/run.h"

static gboolean lists_versions;
static gboolean exports_groups;

static Outcome run_list(Shell *shell, GError **error)
{
    const char *sql = lists_versions
                          ? "SELECT version, rp_name, author, activation_time, cause FROM "
                            "sys.wm_plan_versions ORDER BY version"
                          : "SELECT name, status, query_parallelism, default_pool_path "
                            "FROM sys.wm_resourceplans ORDER BY name";
    shell->options->silent = true;
    if (ask_connect(shell, error))
        run_statement(shell->session, shell->options, sql, error);
    return outcome_of(shell, *error);
}

const Subcommand plans_list = {
    .name = "plan list",
    .purpose = "List the plans, or their versions",
    .details = "Prints a table, or the format that --outputformat names.",
    .flags =
        (const GOptionEntry[]){
            {"versions", 0, 0, G_OPTION_ARG_NONE, &lists_versions,
             "List the activations, with the numbers that plan rollback takes", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run_list,
};

static Outcome export_plan(Shell *shell, const char *name, GError **error)
{
    if (exports_groups) {
        groups_print(shell, name, error);
        return g_error_matches(*error, PENSTOCK_ERROR, ERR_NOT_FOUND) ? OUTCOME_NO
                                                                      : outcome_of(shell, *error);
    }
    g_autofree char *quoted = ask_quote_name(name);
    g_autofree char *sql = g_strconcat("SHOW CREATE RESOURCE PLAN ", quoted, NULL);
    ask_and_print(shell, sql, error);
    return outcome_of(shell, *error);
}

static Outcome run_export(Shell *shell, GError **error)
{
    if (shell->options->operands[0])
        return export_plan(shell, shell->options->operands[0], error);
    g_autoptr(GPtrArray) active =
        ask_rows(shell, "SELECT name FROM sys.wm_resourceplans WHERE status = 'ACTIVE'", 1, error);
    if (!active)
        return outcome_of(shell, *error);
    if (active->len)
        return export_plan(shell, *(GStrv)active->pdata[0], error);
    error_set(error, ERR_NOT_FOUND, "No plan is active");
    error_hint(error, "Name the plan to export; penstock plan list shows them.");
    return OUTCOME_NO;
}

const Subcommand plans_export = {
    .name = "plan export",
    .operands = "[NAME]",
    .max_operands = 1,
    .purpose = "Print a plan as DDL",
    .details = "With no NAME, prints the active plan. plan apply takes the output.",
    .flags =
        (const GOptionEntry[]){
            {"trino", 0, 0, G_OPTION_ARG_NONE, &exports_groups,
             "Print the pools as Trino's resource groups, in JSON", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run_export,
};

static Outcome run_switch(Shell *shell, GError **error)
{
    g_autofree char *name = ask_quote_name(shell->options->operands[0]);
    g_autofree char *sql = g_strdup_printf("ALTER RESOURCE PLAN %s ENABLE ACTIVATE", name);
    ask_and_print(shell, sql, error);
    return outcome_of(shell, *error);
}

const Subcommand plans_switch = {
    .name = "plan switch",
    .operands = "NAME",
    .min_operands = 1,
    .max_operands = 1,
    .purpose = "Make a plan the active one",
    .details = "A DISABLED plan is validated first. No query is ended.",
    .run = run_switch,
};

static Outcome run_rollback(Shell *shell, GError **error)
{
    const char *version = shell->options->operands[0];
    if (version && !g_ascii_string_to_unsigned(version, 10, 1, G_MAXINT32, NULL, NULL)) {
        error_set(error, ERR_INVALID, "'%s' is not the number of a version", version);
        error_hint(error, "penstock plan list --versions shows them.");
        return OUTCOME_TROUBLE;
    }
    g_autofree char *sql = g_strjoin(" TO VERSION ", "ROLLBACK RESOURCE PLAN", version, NULL);
    ask_and_print(shell, sql, error);
    return outcome_of(shell, *error);
}

const Subcommand plans_rollback = {
    .name = "plan rollback",
    .operands = "[N]",
    .max_operands = 1,
    .purpose = "Restore and activate an earlier version",
    .details = "With no N, restores the version before the present one.\n"
               "plan list --versions shows the numbers.",
    .run = run_rollback,
};
