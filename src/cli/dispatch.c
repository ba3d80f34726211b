#include "cli/dispatch.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "cli/ops/advise.h"
#include "cli/ops/apply.h"
#include "cli/ops/backup.h"
#include "cli/ops/import/import.h"
#include "cli/ops/plans.h"
#include "cli/ops/top/top.h"
#include "cli/output/report.h"

static const Subcommand *const subcommands[] = {
    &plans_list,     &plans_export,      &apply_diff,        &apply_file,        &plans_switch,
    &plans_rollback, &advise_subcommand, &import_subcommand, &backup_subcommand, &top_subcommand,
};

static bool starts_with_word(const Subcommand *subcommand, const char *word)
{
    size_t length = strcspn(subcommand->name, " ");
    return word && strlen(word) == length && strncmp(subcommand->name, word, length) == 0;
}

bool dispatch_is_wanted(char **argv)
{
    const char *word = argv[0] ? argv[options_find_word(argv, 1)] : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++)
        if (starts_with_word(subcommands[i], word))
            return true;
    return false;
}

char *dispatch_describe(const char *group)
{
    GString *text = g_string_new("Subcommands, each with its own --help:");
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++) {
        const Subcommand *subcommand = subcommands[i];
        g_autofree char *form = g_strjoin(" ", subcommand->name, subcommand->operands, NULL);
        if (!group || starts_with_word(subcommand, group))
            g_string_append_printf(text, "\n  %-24s %s", form, subcommand->purpose);
    }
    return g_string_free(text, FALSE);
}

static const Subcommand *find(const char *first, const char *second)
{
    g_autofree char *both = g_strjoin(" ", first, second, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(subcommands); i++)
        if (g_str_equal(subcommands[i]->name, first) || g_str_equal(subcommands[i]->name, both))
            return subcommands[i];
    return NULL;
}

static Outcome explain_group(char **argv, const char *group, const char *word)
{
    const char *const *arguments = (const char *const *)argv;
    g_autofree char *list = dispatch_describe(group);
    if (!word && (g_strv_contains(arguments, "--help") || g_strv_contains(arguments, "-h"))) {
        printf("Usage:\n  penstock %s SUBCOMMAND [OPTION]...\n\n%s\n", group, list);
        return fflush(stdout) == 0 ? OUTCOME_DONE : OUTCOME_TROUBLE;
    }
    if (word)
        report("Error: Unknown subcommand '%s %s'\n%s", group, word, list);
    else
        report("Error: '%s' needs a subcommand\n%s", group, list);
    return OUTCOME_TROUBLE;
}

static Options *parse(const Subcommand *subcommand, char **argv, GError **error)
{
    g_autofree char *summary =
        g_strdup_printf("%s.\n\n%s", subcommand->purpose, subcommand->details);
    const Syntax syntax = {subcommand->name, subcommand->operands, summary, subcommand->flags};
    g_autoptr(Options) options = options_parse(argv, &syntax, error);
    if (!options)
        return NULL;
    guint count = g_strv_length(options->operands);
    if (count >= subcommand->min_operands && count <= subcommand->max_operands)
        return g_steal_pointer(&options);
    if (count < subcommand->min_operands)
        error_set(error, ERR_INVALID, "%s needs %s", subcommand->name, subcommand->operands);
    else
        error_set(error, ERR_INVALID, "Unexpected argument '%s'",
                  options->operands[subcommand->max_operands]);
    error_hint(error, "penstock %s --help shows the usage.", subcommand->name);
    return NULL;
}

static Outcome run(const Subcommand *subcommand, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Options) options = parse(subcommand, argv, &error);
    g_auto(Shell) shell = {.options = options};
    Outcome outcome = options ? subcommand->run(&shell, &error) : OUTCOME_TROUBLE;
    if (error)
        report("Error: %s", error->message);
    return outcome;
}

int dispatch_run(char **argv)
{
    guint first = options_find_word(argv, 1);
    guint last = options_find_word(argv, first + 1);
    const Subcommand *subcommand = find(argv[first], argv[last]);
    if (!subcommand)
        return explain_group(argv, argv[first], argv[last]);
    if (!strchr(subcommand->name, ' '))
        last = first;
    g_autoptr(GStrvBuilder) others = g_strv_builder_new();
    for (guint i = 0; argv[i]; i++)
        if (i != first && i != last)
            g_strv_builder_add(others, argv[i]);
    g_auto(GStrv) arguments = g_strv_builder_end(others);
    return run(subcommand, arguments);
}
