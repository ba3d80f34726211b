#include "server/core/auth/kerberos/short_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

#define MAX_PRINCIPAL_BYTES 512
#define MAX_NAME_BYTES 256
#define ANONYMOUS_PREFIX "WELLKNOWN/"
#define RULE_FORM "DEFAULT or RULE:[n:format](pattern)s/from/to/g/L"

#define RULE_PATTERN                                                                               \
    "(?:DEFAULT|RULE:\\[(?<count>\\d{1,3}):(?<format>[^\\]]*)\\](?:\\((?<filter>[^)]*)\\))?"       \
    "(?:s/(?<from>[^/]*)/(?<to>[^/]*)/(?<all>g)?)?)/?(?<lower>L)?\\s*"
/* A backslash escapes a separator, and rules could not tell that from a real one. */
#define PRINCIPAL_PATTERN "\\A([^/@\\\\\\p{Cc}]+)(?:/([^/@\\\\\\p{Cc}]+))?@([^/@\\\\\\p{Cc}]+)\\z"

typedef struct {
    guint count; /* of a principal's components */
    char *format;
    GRegex *filter; /* this and the next may be NULL */
    GRegex *from;
    char *to;
    bool sees_realm;
    bool replaces_all;
    bool lowers;
} Rule;

struct ShortNames {
    char *realm;
    GRegex *principal;
    GPtrArray *rules;
};

static void rule_free(void *data)
{
    Rule *rule = data;
    g_free(rule->format);
    g_clear_pointer(&rule->filter, g_regex_unref);
    g_clear_pointer(&rule->from, g_regex_unref);
    g_free(rule->to);
    g_free(rule);
}

/* $0 is the realm. False if the format names a part that is not there. */
static bool fill(const char *format, const char *const *parts, guint count, GString *out)
{
    for (const char *at = format; *at;) {
        if (*at != '$') {
            g_string_append_c(out, *at++);
            continue;
        }
        char *end = NULL;
        guint64 index = g_ascii_isdigit(at[1]) ? g_ascii_strtoull(at + 1, &end, 10) : G_MAXUINT64;
        if (index > count)
            return false;
        g_string_append(out, parts[index]);
        at = end;
    }
    return true;
}

/* Java's replacement text. With no `match` it is only checked. */
static bool substitute(const Rule *rule, const GMatchInfo *match, GString *out)
{
    int groups = g_regex_get_capture_count(rule->from);
    for (const char *at = rule->to; *at; at++) {
        if (*at != '$') {
            if (*at == '\\' && !*++at)
                return false;
            g_string_append_c(out, *at);
            continue;
        }
        int group = g_ascii_digit_value(*++at);
        if (group < 0 || group > groups)
            return false;
        while (g_ascii_isdigit(at[1]) && group * 10 + g_ascii_digit_value(at[1]) <= groups)
            group = group * 10 + g_ascii_digit_value(*++at);
        g_autofree char *text = match ? g_match_info_fetch(match, group) : NULL;
        g_string_append(out, text ? text : "");
    }
    return true;
}

/* NULL for a part that the rule leaves out. */
static char *part_of(const GMatchInfo *match, const char *name)
{
    int start = -1;
    g_match_info_fetch_named_pos(match, name, &start, NULL);
    return start < 0 ? NULL : g_match_info_fetch_named(match, name);
}

static bool has_part(const GMatchInfo *match, const char *name)
{
    g_autofree char *part = part_of(match, name);
    return part != NULL;
}

static bool read_format(Rule *rule, const GMatchInfo *match, GError **error)
{
    static const char *const realm_alone[] = {"\n", "", ""};
    g_autofree char *count = part_of(match, "count");
    rule->count = count ? (guint)strtoul(count, NULL, 10) : 1;
    rule->format = count ? part_of(match, "format") : g_strdup("$1");
    if (rule->count < 1 || rule->count > 2)
        return error_set(error, ERR_INVALID, "a principal has 1 or 2 components");
    g_autoptr(GString) filled = g_string_new(NULL);
    if (!fill(rule->format, realm_alone, rule->count, filled))
        return error_set(error, ERR_INVALID, "its format may have $0 to $%u", rule->count);
    rule->sees_realm = strchr(filled->str, '\n') != NULL;
    return true;
}

static bool read_rule(Rule *rule, const GMatchInfo *match, GError **error)
{
    g_autofree char *filter = part_of(match, "filter");
    g_autofree char *whole = filter ? g_strdup_printf("\\A(?:%s)\\z", filter) : NULL;
    g_autofree char *from = part_of(match, "from");
    rule->to = part_of(match, "to");
    rule->replaces_all = has_part(match, "all");
    rule->lowers = has_part(match, "lower");
    if (!read_format(rule, match, error) ||
        (whole && !(rule->filter = g_regex_new(whole, 0, 0, error))) ||
        (from && !(rule->from = g_regex_new(from, 0, 0, error))))
        return false;
    g_autoptr(GString) unused = g_string_new(NULL);
    return !from || substitute(rule, NULL, unused) ||
           error_set(error, ERR_INVALID, "its replacement has a $ or \\ that stands for nothing");
}

ShortNames *short_names_parse(const char *rules, const char *realm, GError **error)
{
    g_autoptr(ShortNames) names = g_new(ShortNames, 1);
    *names = (ShortNames){g_strdup(realm), g_regex_new(PRINCIPAL_PATTERN, 0, 0, NULL),
                          g_ptr_array_new_with_free_func(rule_free)};
    g_autoptr(GRegex) form = g_regex_new(RULE_PATTERN, G_REGEX_ANCHORED, 0, NULL);
    int length = 0;
    do {
        g_autoptr(GMatchInfo) match = NULL;
        Rule *rule = g_new0(Rule, 1);
        g_ptr_array_add(names->rules, rule);
        rules += length;
        bool is_read = g_utf8_validate(rules, -1, NULL) && g_regex_match(form, rules, 0, &match)
                           ? read_rule(rule, match, error)
                           : error_set(error, ERR_INVALID, "expected " RULE_FORM);
        if (!is_read) {
            g_prefix_error(error, "rule %u: ", names->rules->len);
            return NULL;
        }
        g_match_info_fetch_pos(match, 0, NULL, &length);
    } while (rules[length]);
    return g_steal_pointer(&names);
}

void short_names_free(ShortNames *names)
{
    g_free(names->realm);
    g_regex_unref(names->principal);
    g_ptr_array_unref(names->rules);
    g_free(names);
}

static gboolean replace(const GMatchInfo *match, GString *out, void *data)
{
    const Rule *rule = data;
    substitute(rule, match, out);
    return !rule->replaces_all;
}

static char *name_by(const Rule *rule, const char *filled, GError **error)
{
    g_autofree char *replaced =
        rule->from ? g_regex_replace_eval(rule->from, filled, -1, 0, 0, replace, (void *)rule, NULL)
                   : g_strdup(filled);
    /* Only ASCII is lowered, as the Kelvin sign would become a k. */
    g_autofree char *name =
        rule->lowers && replaced ? g_ascii_strdown(replaced, -1) : g_strdup(replaced);
    g_autofree char *folded = name ? text_fold(name) : NULL;
    if (!name || !*name || strpbrk(name, "/@") || strlen(name) > MAX_NAME_BYTES)
        error_set(error, ERR_DENIED, "kerberos_auth_to_local gives it no simple name");
    else if (!g_str_equal(name, folded))
        error_set(
            error, ERR_DENIED,
            "kerberos_auth_to_local gives it a name that is not in lower case; /L allows that");
    else
        return g_steal_pointer(&name);
    return NULL;
}

char *short_names_apply(const ShortNames *names, const char *principal, GError **error)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (strlen(principal) > MAX_PRINCIPAL_BYTES || !g_utf8_validate(principal, -1, NULL) ||
        g_str_has_prefix(principal, ANONYMOUS_PREFIX) ||
        !g_regex_match(names->principal, principal, 0, &match)) {
        error_set(error, ERR_DENIED, "a principal of this form cannot be a user");
        return NULL;
    }
    g_auto(GStrv) groups = g_match_info_fetch_all(match);
    const char *const parts[] = {groups[3], groups[1], groups[2]};
    guint count = *parts[2] ? 2 : 1;
    bool is_local = g_str_equal(parts[0], names->realm);
    for (guint i = 0; i < names->rules->len; i++) {
        const Rule *rule = names->rules->pdata[i];
        g_autoptr(GString) filled = g_string_new(NULL);
        if (rule->count == count && (is_local || rule->sees_realm) &&
            fill(rule->format, parts, count, filled) &&
            (!rule->filter || g_regex_match(rule->filter, filled->str, 0, NULL)))
            return name_by(rule, filled->str, error);
    }
    error_set(error, ERR_DENIED, "no rule of kerberos_auth_to_local applies to it");
    return NULL;
}
