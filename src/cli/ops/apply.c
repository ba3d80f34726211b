#include "cli/ops/apply.h"

#include "base/text.h"
#include "cli/ops/ask.h"
#include "cli/output/caret.h"
#include "cli/output/printer.h"
#include "cli/output/report.h"
#include "cli/shell/script.h"

static gboolean only_checks;

/* The server counts lines from the start of the script, so they are the file's. */
static void report_refusal(const char *source, const char *script, const GError *refusal)
{
    report("Error: %s: %s", source, refusal->message);
    caret_report(script, refusal->message);
}

/* Prints the differences, and says in *differs whether there are any. */
static Outcome send_file(Shell *shell, const char *verb, bool *differs, GError **error)
{
    const char *path = shell->options->operands[0];
    bool is_piped = g_str_equal(path, "-");
    g_autofree char *script =
        is_piped ? script_read_standard_input(error) : text_read_file(path, error);
    if (!script)
        return OUTCOME_TROUBLE;
    g_autofree char *quoted = ask_quote_string(script);
    g_autofree char *sql = g_strdup_printf("%s RESOURCE PLAN FROM %s", verb, quoted);
    g_autoptr(GString) differences = ask_lines(shell, sql, error);
    if (differences) {
        *differs = differences->len > 0;
        printer_write(differences, error);
    }
    Outcome outcome = outcome_of(shell, *error);
    if (outcome == OUTCOME_NO) {
        report_refusal(is_piped ? STANDARD_INPUT : path, script, *error);
        g_clear_error(error);
    }
    return outcome;
}

static Outcome run_diff(Shell *shell, GError **error)
{
    bool differs = false;
    if (send_file(shell, "EXPLAIN APPLY", &differs, error) != OUTCOME_DONE)
        return OUTCOME_TROUBLE;
    return differs ? OUTCOME_NO : OUTCOME_DONE;
}

const Subcommand apply_diff = {
    .name = "plan diff",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .purpose = "Compare a plan's file with the server's plan",
    .details = "Lines with - are the server's, and lines with + are the file's. A FILE of - is\n"
               "standard input. Exits with 0 if they are equal, 1 if they differ, and 2 for an\n"
               "invalid file or any other trouble.",
    .run = run_diff,
};

static Outcome run_apply(Shell *shell, GError **error)
{
    bool differs = false;
    return send_file(shell, only_checks ? "EXPLAIN APPLY" : "APPLY", &differs, error);
}

const Subcommand apply_file = {
    .name = "plan apply",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .purpose = "Create or replace a plan from its file",
    .details = "Replaces even the active plan, in one step, and prints what changed. A FILE of -\n"
               "is standard input. An invalid file changes nothing, and exits with 1.",
    .flags =
        (const GOptionEntry[]){
            {"check", 0, 0, G_OPTION_ARG_NONE, &only_checks, "Validate, and change nothing", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run_apply,
};
