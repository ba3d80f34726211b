#include "cli/terminal/prompt.h"

#include <histedit.h>
#include <langinfo.h>
#include <locale.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "cli/client/interrupt.h"
#include "cli/output/report.h"
#include "cli/output/screen.h"
#include "cli/terminal/complete.h"
#include "cli/terminal/journal.h"

#define MAX_CHOICES_SHOWN 200

typedef struct {
    EditLine *editor;
    History *history;
    GPtrArray *entries; /* the same as the editor's history, for !history */
    Names *names;
    GString *typed; /* the lines of a statement that has not ended yet */
} Prompt;

static const char *prompt_text(EditLine *editor)
{
    const Prompt *prompt = NULL;
    el_get(editor, EL_CLIENTDATA, &prompt);
    return prompt->typed->len ? "      ..> " : "penstock> ";
}

static void show_choices(const GPtrArray *words)
{
    guint count = MIN(words->len, MAX_CHOICES_SHOWN);
    size_t width = 1;
    for (guint i = 0; i < count; i++)
        width = MAX(width, strlen(words->pdata[i]) + 2);
    size_t in_row = MAX(1, (screen_width() - 1) / width);
    for (guint i = 0; i < count; i++)
        fprintf(stderr, "%s%-*s", i % in_row ? "" : "\n", (int)width, (char *)words->pdata[i]);
    if (count < words->len)
        fprintf(stderr, "\nand %u more", words->len - count);
    fputc('\n', stderr);
}

static char *find_common_start(const GPtrArray *words)
{
    char *common = g_strdup(words->pdata[0]);
    for (guint i = 1; i < words->len; i++) {
        const char *word = words->pdata[i];
        size_t same = 0;
        while (common[same] && g_ascii_tolower(common[same]) == g_ascii_tolower(word[same]))
            same++;
        common[same] = '\0';
    }
    return common;
}

static unsigned char on_tab(EditLine *editor, wint_t key G_GNUC_UNUSED)
{
    const Prompt *prompt = NULL;
    el_get(editor, EL_CLIENTDATA, &prompt);
    const LineInfo *line = el_line(editor);
    g_autofree char *text = g_strndup(line->buffer, (gsize)(line->lastchar - line->buffer));
    size_t cursor = (size_t)(line->cursor - line->buffer);
    /* A tab in pasted SQL has more input behind it, and separates words. */
    if (strspn(text, " \t") >= cursor ||
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0)
        return el_insertstr(editor, "\t") == 0 ? CC_REFRESH : CC_ERROR;

    g_autofree char *statement = g_strconcat(prompt->typed->str, text, NULL);
    size_t typed = 0;
    g_autoptr(GPtrArray) words =
        complete_word(prompt->names, statement, prompt->typed->len + cursor, &typed);
    if (interrupt_count())
        return CC_EOF;
    if (!words->len)
        return CC_REFRESH_BEEP;
    g_autofree char *common = find_common_start(words);
    if (words->len > 1 && strlen(common) == typed) {
        show_choices(words);
        return CC_REDISPLAY;
    }
    el_deletestr(editor, (int)typed);
    el_insertstr(editor, common);
    if (words->len == 1 && !text[cursor])
        el_insertstr(editor, " ");
    return CC_REFRESH;
}

static void prompt_init(Prompt *prompt, const Shell *shell)
{
    /* Statements are UTF-8, and in another locale the editor would drop or recode their letters. */
    if (!g_str_equal(nl_langinfo(CODESET), "UTF-8"))
        setlocale(LC_CTYPE, "C.UTF-8");
    /* It draws on standard error, so that standard output can go to a file. */
    *prompt = (Prompt){el_init("penstock", stdin, stderr, stderr), history_init(), journal_read(),
                       names_new(shell), g_string_new("")};
    history(prompt->history, &(HistEvent){0}, H_SETSIZE, JOURNAL_ENTRIES);
    for (guint i = 0; i < prompt->entries->len; i++)
        history(prompt->history, &(HistEvent){0}, H_ENTER, prompt->entries->pdata[i]);
    el_set(prompt->editor, EL_CLIENTDATA, prompt);
    el_set(prompt->editor, EL_PROMPT, prompt_text);
    el_set(prompt->editor, EL_EDITOR, "emacs");
    el_set(prompt->editor, EL_HIST, history, prompt->history);
    /* The editor restores the terminal around a signal, and then passes it on. */
    el_set(prompt->editor, EL_SIGNAL, 1);
    /* The narrow form of this call leaks its strings. */
    el_wset(prompt->editor, EL_ADDFN, L"complete", L"Complete a word", on_tab);
    el_set(prompt->editor, EL_BIND, "^I", "complete", NULL);
    el_set(prompt->editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_set(prompt->editor, EL_BIND, "^W", "ed-delete-prev-word", NULL);
    el_set(prompt->editor, EL_BIND, "\\e[3~", "ed-delete-next-char", NULL);
}

static void prompt_clear(Prompt *prompt)
{
    el_end(prompt->editor);
    history_end(prompt->history);
    g_ptr_array_unref(prompt->entries);
    names_free(prompt->names);
    g_string_free(prompt->typed, TRUE);
}

static void remember(Prompt *prompt)
{
    GPtrArray *entries = prompt->entries;
    g_autofree char *entry = g_strstrip(g_strdup(prompt->typed->str));
    if (!*entry || (entries->len && g_str_equal(entry, entries->pdata[entries->len - 1])))
        return;
    history(prompt->history, &(HistEvent){0}, H_ENTER, entry);
    journal_append(entry);
    g_ptr_array_add(entries, g_steal_pointer(&entry));
}

/* Reads lines until a statement is whole. False at the end of input; Ctrl-C gives empty text. */
static bool read_statement(Prompt *prompt)
{
    g_string_truncate(prompt->typed, 0);
    do {
        const char *line = el_gets(prompt->editor, &(int){0});
        if (!line || interrupt_count()) {
            fputc('\n', stderr);
            g_string_truncate(prompt->typed, 0);
            return interrupt_count() > 0;
        }
        g_string_append(prompt->typed, line);
    } while (script_is_unfinished(prompt->typed->str));
    remember(prompt);
    return true;
}

ScriptEnd prompt_run(Shell *shell)
{
    Prompt prompt;
    prompt_init(&prompt, shell);
    shell->history = prompt.entries;
    ScriptEnd end = SCRIPT_DONE;
    while (end != SCRIPT_QUIT && end != SCRIPT_ABORTED && interrupt_dismiss() &&
           read_statement(&prompt)) {
        end = script_run(shell, prompt.typed->str, NULL);
        /* It may have changed the tables, the database or the server. */
        names_forget(prompt.names);
        if (end == SCRIPT_CUT_OFF && shell->session)
            report("!reconnect starts a new session.");
    }
    shell->history = NULL;
    prompt_clear(&prompt);
    if (end == SCRIPT_ABORTED)
        return end;
    return shell_is_cut_off(shell) ? SCRIPT_CUT_OFF : SCRIPT_DONE;
}
