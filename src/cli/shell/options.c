#include "cli/shell/options.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/client/password.h"
#include "cli/output/grid.h"
#include "cli/output/printer.h"
#include "config.h"

#define DEFAULT_URL "jdbc:hive2://127.0.0.1:10000/default"
#define DEFAULT_TIMEOUT_SECONDS 30
#define MAX_NUMBER 1000000

/*
 * Beeline has flags, which take the next argument, and properties: --name=value in any letter case,
 * where --name alone means true. GOption reads the flags, and leaves the properties to this table.
 */
typedef enum { PROPERTY_SWITCH, PROPERTY_NUMBER, PROPERTY_FORMAT } PropertyKind;

typedef struct {
    const char *name;
    PropertyKind kind;
    int minimum;
    size_t offset;
    const char *help;
} Property;

static const Property properties[] = {
    {"outputformat", PROPERTY_FORMAT, 0, offsetof(Options, style.format),
     "table (the default), vertical, csv2, tsv2 or json"},
    {"showHeader", PROPERTY_SWITCH, 0, offsetof(Options, style.show_header),
     "Print the names of the columns (true)"},
    {"nullemptystring", PROPERTY_SWITCH, 0, offsetof(Options, style.null_as_empty),
     "Print nothing for NULL (false)"},
    {"escapeFormulas", PROPERTY_SWITCH, 0, offsetof(Options, style.escape_formulas),
     "Keep spreadsheets from running csv2 or tsv2 (true)"},
    {"headerInterval", PROPERTY_NUMBER, 0, offsetof(Options, style.header_interval),
     "Repeat a table's header every N rows (100)"},
    {"maxColumnWidth", PROPERTY_NUMBER, 1, offsetof(Options, style.max_column_width),
     "Pad a table's columns to at most N (50)"},
    {"silent", PROPERTY_SWITCH, 0, offsetof(Options, silent),
     "Print only results and errors (false)"},
    {"force", PROPERTY_SWITCH, 0, offsetof(Options, force),
     "Go on with a script after an error (false)"},
    {"timeout", PROPERTY_NUMBER, 1, offsetof(Options, timeout_seconds),
     "Give up on a server that is silent for N seconds (30)"},
};

/* These change only how Beeline looks or buffers, so a command line that has them still runs. */
static const char *const without_effect[] = {
    "autosave",       "color",        "fastConnect",    "incremental",
    "maxHistoryRows", "maxWidth",     "showDbInPrompt", "showElapsedTime",
    "showNestedErrs", "showWarnings", "verbose",        "incrementalBufferRows",
};

/* The flags that go into the target. */
typedef struct {
    char *url;
    char *user;
    char *password;
    char *password_file;
    bool asks_password;
} Login;

static void login_clear(Login *login)
{
    g_free(login->url);
    g_free(login->user);
    g_free(login->password);
    g_free(login->password_file);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Login, login_clear)

static char *describe_properties(void)
{
    static const char *const forms[] = {
        [PROPERTY_SWITCH] = "[=true|false]", [PROPERTY_NUMBER] = "=N", [PROPERTY_FORMAT] = "=NAME"};
    GString *text = g_string_new("Properties:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        g_autofree char *form = g_strconcat(properties[i].name, forms[properties[i].kind], NULL);
        g_string_append_printf(text, "  --%-29s %s\n", form, properties[i].help);
    }
    return g_string_free(text, FALSE);
}

static bool takes_value(const char *argument)
{
    static const char *const flags[] = {
        "-u",         "--url",     "-n", "--user", "-p", "--password", "-w", "--password-file",
        "-e",         "--execute", "-f", "--file", "-i", "--init",     "-d", "--driver",
        "--hiveconf", "--hivevar", NULL};
    return g_strv_contains(flags, argument);
}

static bool is_bare_p(char **at)
{
    return g_str_equal(*at, "-p") &&
           (!at[1] || g_str_has_prefix(at[1], "--") || takes_value(at[1]));
}

guint options_find_word(char **argv, guint start)
{
    char **at = argv + start;
    while (*at && **at == '-')
        at += takes_value(*at) && at[1] && !is_bare_p(at) ? 2 : 1;
    return (guint)(at - argv);
}

/* Removes each -p that has no password after it. GOption would take the next flag for one. */
static bool take_bare_p(GStrv arguments)
{
    bool found = false;
    char **kept = arguments;
    for (char **at = arguments; *at; at++) {
        if (is_bare_p(at)) {
            g_free(*at);
            found = true;
            continue;
        }
        *kept++ = *at;
        if (takes_value(*at) && at[1])
            *kept++ = *++at;
    }
    *kept = NULL;
    return found;
}

/* All are read as file names, which GOption leaves alone: cron's locale would refuse UTF-8. */
static bool read_flags(Options *options, const Syntax *syntax, Login *login, GStrv *arguments,
                       GError **error)
{
    const GOptionArg one = G_OPTION_ARG_FILENAME;
    const GOptionArg many = G_OPTION_ARG_FILENAME_ARRAY;
    g_autofree char *driver = NULL;
    gboolean version = FALSE;
    const GOptionEntry entries[] = {
        {"url", 'u', 0, one, &login->url, "The server (" DEFAULT_URL ")", "JDBC_URL"},
        {"user", 'n', 0, one, &login->user, "The user (anonymous)", "USER"},
        {"password", 'p', 0, one, &login->password, "The password; -p alone asks for it",
         "PASSWORD"},
        {"password-file", 'w', 0, one, &login->password_file, "Read the password from FILE",
         "FILE"},
        {"hiveconf", 0, 0, many, &options->settings, "A setting of the session", "NAME=VALUE"},
        {"hivevar", 0, 0, many, &options->variables, "A variable of the session", "NAME=VALUE"},
        {"driver", 'd', G_OPTION_FLAG_HIDDEN, one, &driver, NULL, NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry shell_entries[] = {
        {"execute", 'e', 0, many, &options->statements, "Run SQL; may be repeated", "SQL"},
        {"file", 'f', 0, one, &options->file, "Run the script in FILE", "FILE"},
        {"init", 'i', 0, many, &options->init_files, "Run FILE before anything else", "FILE"},
        G_OPTION_ENTRY_NULL,
    };
    const GOptionEntry *own = syntax->subcommand ? syntax->flags : shell_entries;
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
    g_autofree char *description =
        syntax->subcommand ? g_strdup("The properties that penstock --help lists apply too.")
                           : describe_properties();
    g_option_context_set_summary(context, syntax->summary);
    g_option_context_set_description(context, description);
    if (own)
        g_option_context_add_main_entries(context, own, NULL);
    g_option_context_set_ignore_unknown_options(context, TRUE);
    g_option_context_add_main_entries(context, entries, NULL);
    login->asks_password = take_bare_p(*arguments);
    if (!g_option_context_parse_strv(context, arguments, error))
        return false;
    if (version)
        exit(puts("penstock " PACKAGE_VERSION) < 0 || fflush(stdout) != 0);
    return !(options->statements && options->file) ||
           error_set(error, ERR_INVALID, "-e and -f cannot be given together");
}

static bool set_switch(const Property *property, const char *value, bool *field, GError **error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(value, words[i]) == 0) {
            *field = i % 2;
            return true;
        }
    }
    return error_set(error, ERR_INVALID, "--%s takes true or false, not '%s'", property->name,
                     value);
}

static bool set_property(Options *options, const Property *property, const char *value,
                         GError **error)
{
    void *field = (char *)options + property->offset;
    if (property->kind == PROPERTY_SWITCH)
        return set_switch(property, value ? value : "true", field, error);
    if (!value)
        return error_set(error, ERR_INVALID, "--%s needs '=' and a value", property->name);
    if (property->kind == PROPERTY_FORMAT) {
        const Format *format = printer_find_format(value, error);
        if (format)
            *(const Format **)field = format;
        return format != NULL;
    }
    gint64 number = 0;
    if (!g_ascii_string_to_signed(value, 10, property->minimum, MAX_NUMBER, &number, NULL))
        return error_set(error, ERR_INVALID, "--%s takes a number from %d to %d, not '%s'",
                         property->name, property->minimum, MAX_NUMBER, value);
    *(int *)field = (int)number;
    return true;
}

static const Property *find_property(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        if (g_ascii_strcasecmp(name, properties[i].name) == 0)
            return &properties[i];
    return NULL;
}

static bool is_without_effect(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(without_effect); i++)
        if (g_ascii_strcasecmp(name, without_effect[i]) == 0)
            return true;
    return false;
}

static bool read_property(Options *options, const char *argument, GError **error)
{
    if (argument[0] != '-')
        return error_set(error, ERR_INVALID, "Unexpected argument '%s'", argument);
    g_auto(GStrv) parts = g_strsplit(argument, "=", 2);
    const char *name = g_str_has_prefix(argument, "--") ? parts[0] + 2 : "";
    const Property *property = find_property(name);
    if (property)
        return set_property(options, property, parts[1], error);
    return is_without_effect(name) || error_set(error, ERR_INVALID, "Unknown option %s", parts[0]);
}

bool options_set(Options *options, const char *name, const char *value, GError **error)
{
    const Property *property = find_property(name);
    if (!property)
        return is_without_effect(name) ||
               error_set(error, ERR_INVALID, "Unknown property %s; !set lists them", name);
    if (!value)
        return error_set(error, ERR_INVALID, "Usage: !set %s VALUE", property->name);
    bool valid = set_property(options, property, value, error);
    options->target->timeout_seconds = options->timeout_seconds;
    return valid;
}

GString *options_list(const Options *options)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++) {
        const void *field = (const char *)options + properties[i].offset;
        g_string_append_printf(text, "%-17s", properties[i].name);
        if (properties[i].kind == PROPERTY_NUMBER)
            g_string_append_printf(text, "%d\n", *(const int *)field);
        else if (properties[i].kind == PROPERTY_SWITCH)
            g_string_append(text, *(const bool *)field ? "true\n" : "false\n");
        else
            g_string_append_printf(text, "%s\n", (*(const Format *const *)field)->name);
    }
    return text;
}

void options_list_names(GPtrArray *names)
{
    for (size_t i = 0; i < G_N_ELEMENTS(properties); i++)
        g_ptr_array_add(names, (char *)properties[i].name);
}

static bool assign_all(Target *target, const char *prefix, GStrv assignments, GError **error)
{
    for (; assignments && *assignments; assignments++)
        if (!target_assign(target, prefix, *assignments, error))
            return false;
    return true;
}

Target *options_make_target(const Options *options, const char *url, GError **error)
{
    g_autoptr(Target) target = target_parse(url, error);
    if (!target || !assign_all(target, TARGET_HIVECONF, options->settings, error) ||
        !assign_all(target, TARGET_HIVEVAR, options->variables, error))
        return NULL;
    target->timeout_seconds = options->timeout_seconds;
    return g_steal_pointer(&target);
}

static bool make_target(Options *options, const Login *login, GError **error)
{
    Target *target = options->target =
        options_make_target(options, login->url ? login->url : DEFAULT_URL, error);
    if (!target)
        return false;
    target_set_login(target, login->user, login->password);
    if (login->password_file) {
        g_autofree char *password = text_read_file(login->password_file, error);
        if (!password)
            return false;
        target_set_login(target, NULL, g_strstrip(password));
    }
    return !login->asks_password || login->password_file || password_ask(target, error);
}

/* What GOption has left: properties, and a subcommand's operands. */
static bool read_rest(Options *options, const Syntax *syntax, char **rest, GError **error)
{
    g_autoptr(GStrvBuilder) operands = g_strv_builder_new();
    for (bool options_ended = false; *rest; rest++) {
        if (syntax->subcommand && (options_ended || **rest != '-' || g_str_equal(*rest, "-")))
            g_strv_builder_add(operands, *rest);
        else if (syntax->subcommand && g_str_equal(*rest, "--"))
            options_ended = true;
        else if (!read_property(options, *rest, error))
            return false;
    }
    options->operands = g_strv_builder_end(operands);
    return true;
}

Options *options_parse(char **argv, const Syntax *syntax, GError **error)
{
    g_autofree char *program = g_strjoin(" ", "penstock", syntax->subcommand, NULL);
    g_set_prgname(program);
    g_autoptr(Options) options = g_new0(Options, 1);
    options->style = (Style){
        .format = &grid_format,
        .show_header = true,
        .escape_formulas = true,
        .header_interval = 100,
        .max_column_width = 50,
    };
    options->timeout_seconds = DEFAULT_TIMEOUT_SECONDS;
    g_auto(Login) login = {0};
    g_auto(GStrv) arguments = g_strdupv(argv);
    bool valid = read_flags(options, syntax, &login, &arguments, error) &&
                 read_rest(options, syntax, arguments + 1, error);
    if (!valid)
        error_hint(error, "%s --help lists the options.", program);
    return valid && make_target(options, &login, error) ? g_steal_pointer(&options) : NULL;
}

void options_free(Options *options)
{
    g_clear_pointer(&options->target, target_free);
    g_strfreev(options->statements);
    g_strfreev(options->init_files);
    g_strfreev(options->settings);
    g_strfreev(options->variables);
    g_strfreev(options->operands);
    g_free(options->file);
    g_free(options);
}
