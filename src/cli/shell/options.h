/* The command line, which is Beeline's. */
#pragma once

#include "cli/client/target.h"
#include "cli/output/format.h"

typedef struct {
    Target *target;   /* the URL, with the flags that override it applied */
    GStrv statements; /* one for each -e, or NULL */
    GStrv init_files; /* one for each -i, or NULL */
    char *file;       /* -f, or NULL */
    GStrv settings;   /* one for each --hiveconf, or NULL */
    GStrv variables;  /* one for each --hivevar, or NULL */
    GStrv operands;   /* a subcommand's arguments that are not options */
    Style style;
    int timeout_seconds;
    bool silent;
    bool force;
} Options;

/* What differs between the shell's command line and a subcommand's. */
typedef struct {
    const char *subcommand;    /* NULL for the shell */
    const char *operands;      /* as --help shows them */
    const char *summary;       /* for --help */
    const GOptionEntry *flags; /* the subcommand's own, or NULL */
} Syntax;

/* The index of the first argument from `start` that is no option or option's value, or the end. */
guint options_find_word(char **argv, guint start);

/* `argv` is without the subcommand's name. Answers --help and --version itself, and exits. */
Options *options_parse(char **argv, const Syntax *syntax, GError **error);
void options_free(Options *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Options, options_free)

/* A target with the settings, variables and timeout of the command line, but not its login. */
Target *options_make_target(const Options *options, const char *url, GError **error);

/* Sets a property as --NAME=VALUE does. `value` may be NULL. */
bool options_set(Options *options, const char *name, const char *value, GError **error);

/* A line for each property, with its value. */
GString *options_list(const Options *options);

/* Appends each property's name, which is static. */
void options_list_names(GPtrArray *names);
