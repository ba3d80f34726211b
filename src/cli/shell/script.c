#include "cli/shell/script.h"

#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/client/interrupt.h"
#include "cli/output/caret.h"
#include "cli/output/report.h"
#include "cli/shell/command.h"
#include "cli/shell/run.h"
#include "sql/split.h"
#include "sql/token.h"

char *script_read_standard_input(GError **error)
{
    g_autoptr(GIOChannel) input = g_io_channel_unix_new(STDIN_FILENO);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    g_io_channel_set_encoding(input, NULL, NULL);
    if (g_io_channel_read_to_end(input, &bytes, &length, error) == G_IO_STATUS_NORMAL)
        return text_from_file_contents(STANDARD_INPUT, bytes, length, error);
    g_prefix_error(error, STANDARD_INPUT ": ");
    return NULL;
}

static bool is_command(const Piece *piece)
{
    return piece->text[0] == '!';
}

/* The first "!" that stands where a statement could start, or else the end of the text. */
static const char *find_command(const char *text)
{
    g_autoptr(Lexer) lexer = lexer_new(text);
    bool at_start = true;
    for (Token token = lexer_next(lexer); token.kind != TOKEN_END; token = lexer_next(lexer)) {
        if (at_start && token.text[0] == '!')
            return token.text;
        at_start = token_is(token, ";");
    }
    return text + strlen(text);
}

/* A command is not SQL: it ends with its line, whatever quotes and semicolons it holds. */
static GArray *split(const char *text)
{
    GArray *pieces = split_script("");
    for (unsigned lines_before = 0; *text;) {
        const char *command = find_command(text);
        g_autofree char *sql = g_strndup(text, (gsize)(command - text));
        g_autoptr(GArray) statements = split_script(sql);
        for (guint i = 0; i < statements->len; i++) {
            Piece *found = &g_array_index(statements, Piece, i);
            Piece piece = {g_steal_pointer(&found->text), lines_before + found->line,
                           found->terminated};
            g_array_append_val(pieces, piece);
        }
        for (; text < command; text++)
            lines_before += *text == '\n';
        text += strcspn(text, "\n");
        if (*command) {
            Piece piece = {g_strndup(command, (gsize)(text - command)), lines_before + 1, true};
            g_array_append_val(pieces, piece);
        }
    }
    return pieces;
}

static ScriptEnd run_sql(const Shell *shell, const char *sql, GError **error)
{
    if (!shell->session) {
        error_set(error, ERR_PROTOCOL, "There is no connection; !connect or !reconnect opens one");
        return SCRIPT_CUT_OFF;
    }
    if (interrupt_check(error) && run_statement(shell->session, shell->options, sql, error))
        return SCRIPT_DONE;
    if ((*error)->domain == G_FILE_ERROR)
        return SCRIPT_ABORTED;
    if (shell_is_cut_off(shell))
        return SCRIPT_CUT_OFF;
    return interrupt_count() ? SCRIPT_INTERRUPTED : SCRIPT_FAILED;
}

static ScriptEnd run_piece(Shell *shell, const Piece *piece, const char *source)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *sql = is_command(piece) ? command_as_sql(piece->text) : g_strdup(piece->text);
    ScriptEnd end = sql ? run_sql(shell, sql, &error) : command_run(shell, piece->text, &error);
    if (error)
        report_error(error);
    if (error && sql && !shell->options->silent)
        caret_report(sql, error->message);
    if (error && source)
        report("The statement starts on line %u of %s.", piece->line, source);
    /* Not past a command: after a failed !connect, the rest would run on the wrong server. */
    return end == SCRIPT_FAILED && sql && source && shell->options->force ? SCRIPT_DONE : end;
}

ScriptEnd script_run(Shell *shell, const char *text, const char *source)
{
    g_autoptr(GArray) pieces = split(text);
    ScriptEnd end = SCRIPT_DONE;
    for (guint i = 0; i < pieces->len && end == SCRIPT_DONE; i++)
        end = run_piece(shell, &g_array_index(pieces, Piece, i), source);
    return end;
}

ScriptEnd script_run_file(Shell *shell, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = text_read_file(path, &error);
    if (text)
        return script_run(shell, text, path);
    report_error(error);
    return SCRIPT_FAILED;
}

bool script_is_unfinished(const char *text)
{
    g_autoptr(GArray) pieces = split(text);
    return pieces->len && !g_array_index(pieces, Piece, pieces->len - 1).terminated;
}

bool script_connects_first(const char *text)
{
    g_autoptr(Lexer) lexer = lexer_new(text);
    return token_is(lexer_next(lexer), "!") && token_is(lexer_next(lexer), "connect");
}
