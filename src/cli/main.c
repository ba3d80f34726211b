/* penstock, the shell: where its statements come from, and its exit codes. */
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/client/interrupt.h"
#include "cli/dispatch.h"
#include "cli/output/report.h"
#include "cli/terminal/prompt.h"

/* Beeline's: the first is for the command line and its -e, and the second for a script. */
enum { EXIT_ARGUMENTS = 1, EXIT_SCRIPT = 2 };

/* Otherwise the socket could take the place of a closed standard output, and be sent the rows. */
static void occupy_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0)
            exit(EXIT_ARGUMENTS);
}

static ScriptEnd run_init_files(Shell *shell)
{
    ScriptEnd end = SCRIPT_DONE;
    for (char **path = shell->options->init_files; path && *path && end == SCRIPT_DONE; path++)
        end = script_run_file(shell, *path);
    return end;
}

/* As in Beeline, an -e that fails does not keep the next from running. */
static ScriptEnd run_arguments(Shell *shell)
{
    ScriptEnd outcome = SCRIPT_DONE;
    for (char **sql = shell->options->statements; *sql; sql++) {
        ScriptEnd end = script_run(shell, *sql, NULL);
        if (end == SCRIPT_FAILED)
            outcome = end;
        else if (end != SCRIPT_DONE)
            return end == SCRIPT_QUIT ? outcome : end;
    }
    return outcome;
}

/* With no -e and no script, it prompts. */
static ScriptEnd run_session(Shell *shell, const char *script)
{
    const Options *options = shell->options;
    ScriptEnd end = run_init_files(shell);
    if (end != SCRIPT_DONE)
        return end;
    if (options->statements)
        return run_arguments(shell);
    if (script)
        return script_run(shell, script, options->file ? options->file : STANDARD_INPUT);
    return prompt_run(shell);
}

/* Sets *error only for a failure that comes before the first statement. */
static bool run(Options *options, GError **error)
{
    g_autofree char *script = NULL;
    if (options->file || (!options->statements && !isatty(STDIN_FILENO))) {
        script = options->file ? text_read_file(options->file, error)
                               : script_read_standard_input(error);
        if (!script)
            return false;
    }
    const char *first = options->statements ? options->statements[0] : script;
    bool connects_itself = first && !options->init_files && script_connects_first(first);
    g_auto(Shell) shell = {.options = options};
    if (!connects_itself && !shell_connect(&shell, NULL, error))
        return false;
    interrupt_install();
    ScriptEnd end = run_session(&shell, script);
    return end == SCRIPT_DONE || end == SCRIPT_QUIT;
}

static int run_shell(char **argv)
{
    g_autofree char *subcommands = dispatch_describe(NULL);
    g_autofree char *summary = g_strconcat(
        "Runs SQL on a Penstock server: from -e, from -f, or else from standard input.\n\n",
        subcommands, NULL);
    const Syntax syntax = {.operands = "[SUBCOMMAND]", .summary = summary};
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = options_parse(argv, &syntax, &error);
    if (!options) {
        report("Error: %s", error->message);
        return EXIT_ARGUMENTS;
    }
    bool succeeded = run(options, &error);
    if (error)
        report_error(error);
    if (succeeded)
        return EXIT_SUCCESS;
    return options->statements ? EXIT_ARGUMENTS : EXIT_SCRIPT;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    occupy_standard_descriptors();
    signal(SIGPIPE, SIG_IGN);
    setlocale(LC_CTYPE, "");
    int code = dispatch_is_wanted(argv) ? dispatch_run(argv) : run_shell(argv);
    interrupt_reraise();
    return code;
}
