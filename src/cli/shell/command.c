#include "cli/shell/command.h"

#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/client/password.h"
#include "cli/output/printer.h"
#include "cli/output/report.h"

#define MAX_SCRIPTS_OPEN 16
#define BLANKS " \t\r"

typedef ScriptEnd Handler(Shell *shell, char **words, GError **error);
static Handler run_close, run_connect, run_help, run_history, run_outputformat, run_quit,
    run_reconnect, run_script, run_set;

typedef struct {
    const char *name;
    const char *usage;
    guint min_words, max_words;
    const char *help; /* NULL for another name of the command above */
    Handler *run;
    const char *sql;      /* in place of `run`: what comes before the rest of the line */
    const char *bare_sql; /* when nothing follows the name */
} Command;

static const Command commands[] = {
    {"!close", "", 0, 0, "Close the connection", run_close, NULL, NULL},
    {"!columns", "TABLE", 1, G_MAXUINT, "List a table's columns", NULL, "DESCRIBE ", NULL},
    {"!describe", "TABLE", 1, G_MAXUINT, NULL, NULL, "DESCRIBE ", NULL},
    {"!connect", "URL [USER [PASSWORD]]", 1, 4, "Go to another server", run_connect, NULL, NULL},
    {"!help", "", 0, 0, "List the commands", run_help, NULL, NULL},
    {"!history", "", 0, 0, "List what was typed", run_history, NULL, NULL},
    {"!outputformat", "NAME", 1, 1, "Choose the format of results", run_outputformat, NULL, NULL},
    {"!quit", "", 0, G_MAXUINT, "Leave", run_quit, NULL, NULL},
    {"!exit", "", 0, G_MAXUINT, NULL, run_quit, NULL, NULL},
    {"!done", "", 0, G_MAXUINT, NULL, run_quit, NULL, NULL},
    {"!q", "", 0, G_MAXUINT, NULL, run_quit, NULL, NULL},
    {"!reconnect", "", 0, 0, "Start a new session on the same server", run_reconnect, NULL, NULL},
    {"!run", "FILE", 1, 1, "Run a script", run_script, NULL, NULL},
    {"!set", "[PROPERTY VALUE]", 0, 2, "List the properties, or set one", run_set, NULL, NULL},
    {"!sql", "STATEMENT", 1, G_MAXUINT, "Run a statement", NULL, "", NULL},
    {"!tables", "[DATABASE]", 0, 1, "List the tables", NULL, "SHOW TABLES IN ", "SHOW TABLES"},
};

static ScriptEnd outcome(bool succeeded)
{
    return succeeded ? SCRIPT_DONE : SCRIPT_FAILED;
}

static ScriptEnd print(const GString *text, GError **error)
{
    return outcome(printer_write(text, error));
}

static ScriptEnd run_close(Shell *shell, char **words G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    shell_disconnect(shell);
    return SCRIPT_DONE;
}

static ScriptEnd connect_to(Shell *shell, Target *target, GError **error)
{
    if (!shell_connect(shell, target, error))
        return SCRIPT_FAILED;
    g_autofree char *address = target_address(shell->options->target);
    const Target *now = shell->options->target;
    if (!shell->options->silent)
        report("Connected to %s %s %s", address, now->principal ? "by" : "as",
               now->principal ? "Kerberos" : now->user);
    return SCRIPT_DONE;
}

/* The old login is not offered to the new server. A fourth word is Beeline's driver class. */
static ScriptEnd run_connect(Shell *shell, char **words, GError **error)
{
    g_autoptr(Target) target = options_make_target(shell->options, words[0], error);
    if (!target)
        return SCRIPT_FAILED;
    const char *user = words[1];
    target_set_login(target, user, user ? words[2] : NULL);
    bool asks =
        user && !words[2] && !target->has_password && !target->principal && isatty(STDIN_FILENO);
    if (asks && !password_ask(target, error))
        return SCRIPT_FAILED;
    return connect_to(shell, g_steal_pointer(&target), error);
}

static ScriptEnd run_reconnect(Shell *shell, char **words G_GNUC_UNUSED, GError **error)
{
    return connect_to(shell, NULL, error);
}

static ScriptEnd run_help(Shell *shell G_GNUC_UNUSED, char **words G_GNUC_UNUSED, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(GString) form = g_string_new(commands[i].name);
        const Command *command = &commands[i];
        while (i + 1 < G_N_ELEMENTS(commands) && !commands[i + 1].help)
            g_string_append_printf(form, ", %s", commands[++i].name);
        g_string_append_printf(form, " %s", command->usage);
        g_string_append_printf(text, "%-32s %s\n", form->str, command->help);
    }
    return print(text, error);
}

static ScriptEnd run_history(Shell *shell, char **words G_GNUC_UNUSED, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; shell->history && i < shell->history->len; i++)
        g_string_append_printf(text, "%4u  %s\n", i + 1, (char *)shell->history->pdata[i]);
    return print(text, error);
}

static ScriptEnd run_outputformat(Shell *shell, char **words, GError **error)
{
    return outcome(options_set(shell->options, "outputformat", words[0], error));
}

static ScriptEnd run_quit(Shell *shell G_GNUC_UNUSED, char **words G_GNUC_UNUSED,
                          GError **error G_GNUC_UNUSED)
{
    return SCRIPT_QUIT;
}

static ScriptEnd run_script(Shell *shell, char **words, GError **error)
{
    if (shell->scripts_open == MAX_SCRIPTS_OPEN)
        return outcome(
            error_set(error, ERR_LIMIT, "!run is nested more than %d deep", MAX_SCRIPTS_OPEN));
    shell->scripts_open++;
    ScriptEnd end = script_run_file(shell, words[0]);
    shell->scripts_open--;
    return end;
}

static ScriptEnd run_set(Shell *shell, char **words, GError **error)
{
    if (words[0])
        return outcome(options_set(shell->options, words[0], words[1], error));
    g_autoptr(GString) text = options_list(shell->options);
    return print(text, error);
}

/* Splits at blanks outside quotes. A URL's "#" and a password's "\" or inner quote are plain. */
static GStrv split_words(const char *text)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    while (*(text += strspn(text, BLANKS))) {
        const char *close = *text == '"' || *text == '\'' ? strchr(text + 1, *text) : NULL;
        const char *start = close ? text + 1 : text;
        const char *end = close ? close : text + strcspn(text, BLANKS);
        g_autofree char *word = g_strndup(start, (gsize)(end - start));
        g_strv_builder_add(words, word);
        text = close ? end + 1 : end;
    }
    return g_strv_builder_end(words);
}

/* Gives what follows the name, less a final semicolon, in *rest for the caller to free. */
static const Command *parse(const char *line, char **rest, GError **error)
{
    size_t length = strcspn(line, BLANKS ";");
    g_autofree char *name = g_ascii_strdown(line, (gssize)length);
    *rest = g_strstrip(g_strdup(line + length));
    if (g_str_has_suffix(*rest, ";"))
        (*rest)[strlen(*rest) - 1] = '\0';
    g_auto(GStrv) words = split_words(*rest);
    guint count = g_strv_length(words);
    for (const Command *command = commands; command < commands + G_N_ELEMENTS(commands);
         command++) {
        if (!g_str_equal(name, command->name))
            continue;
        if (count >= command->min_words && count <= command->max_words)
            return command;
        error_set(error, ERR_INVALID, "Usage: %s%s%s", name, *command->usage ? " " : "",
                  command->usage);
        return NULL;
    }
    error_set(error, ERR_UNSUPPORTED, "%s is not supported; !help lists the commands", name);
    return NULL;
}

char *command_as_sql(const char *line)
{
    g_autofree char *rest = NULL;
    const Command *command = parse(line, &rest, NULL);
    if (!command || !command->sql)
        return NULL;
    return *rest ? g_strconcat(command->sql, rest, NULL) : g_strdup(command->bare_sql);
}

ScriptEnd command_run(Shell *shell, const char *line, GError **error)
{
    g_autofree char *rest = NULL;
    const Command *command = parse(line, &rest, error);
    if (!command)
        return SCRIPT_FAILED;
    g_auto(GStrv) words = split_words(rest);
    return command->run(shell, words, error);
}

void command_list_names(GPtrArray *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (!g_str_equal(commands[i].name, "!q"))
            g_ptr_array_add(names, (char *)commands[i].name);
}
