#include "base/redact_rules.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <string.h>

#include "base/cpu.h"
#include "base/error.h"
#include "base/json.h"
#include "base/pace.h"
#include "base/text.h"
#include "base/units.h"

/* The CPU that all rules together may take for one text. */
#define BUDGET_US 20000
#define BYTES_PER_BUDGET_US 2
#define MAX_HEAP_KIB 16384
#define MAX_GROWTH_BYTES (256 * KIB)
/* The clock is read after so much work: a step of the matcher, or a byte that it passes. */
#define WORK_PER_LOOK 16384
#define WORK_PER_STEP 32
/* A shorter text may be a line of the log, written under a mutex. */
#define PACED_BYTES (64 * KIB)

typedef struct {
    pcre2_code *trigger; /* or NULL */
    pcre2_code *search;
    char *replacement; /* as PCRE2 spells it */
} Rule;

struct RedactRules {
    GArray *list;
};

typedef struct {
    int64_t deadline_us;
    size_t position;
    size_t work;
} Budget;

static void rule_clear(void *data)
{
    Rule *rule = data;
    pcre2_code_free(rule->trigger);
    pcre2_code_free(rule->search);
    g_free(rule->replacement);
}

static pcre2_code *compile(const char *pattern, uint32_t options, GError **error)
{
    int status = 0;
    size_t offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      options | PCRE2_UTF | PCRE2_AUTO_CALLOUT, &status, &offset, NULL);
    PCRE2_UCHAR reason[256];
    if (!code && pcre2_get_error_message(status, reason, sizeof reason))
        error_set(error, ERR_INVALID, "its expression is invalid at offset %zu: %s", offset,
                  reason);
    return code;
}

/* Impala writes a group as \1, and Hadoop's log redactor, which reads the same file, as $1. */
static char *respell_replacement(const char *typed, const pcre2_code *search, GError **error)
{
    uint32_t groups = 0;
    pcre2_pattern_info(search, PCRE2_INFO_CAPTURECOUNT, &groups);
    g_autoptr(GString) spelt = g_string_new(NULL);
    for (const char *at = typed; *at; at++) {
        int group = *at == '\\' || *at == '$' ? g_ascii_digit_value(at[1]) : -1;
        if (*at == '\\' && group > (int)groups) {
            error_set(error, ERR_INVALID, "replace names group %d, which search lacks", group);
            return NULL;
        }
        if (group >= 0 && group <= (int)groups)
            g_string_append_printf(spelt, "${%c}", *++at);
        else if (*at == '$')
            g_string_append(spelt, "$$");
        else
            g_string_append_c(spelt, *at == '\\' && at[1] == '\\' ? *at++ : *at);
    }
    return g_strdup(spelt->str);
}

static bool read_rule(json_t *object, Rule *rule, GError **error)
{
    const char *search = NULL, *replace = NULL, *trigger = "", *description = NULL;
    int is_case_sensitive = true;
    json_error_t fault;
    if (json_unpack_ex(object, &fault, JSON_STRICT, "{ss ss s?s s?s s?b}", "search", &search,
                       "replace", &replace, "trigger", &trigger, "description", &description,
                       "caseSensitive", &is_case_sensitive))
        return error_set(error, ERR_INVALID, "%s", fault.text);
    if (!*search)
        return error_set(error, ERR_INVALID, "search is empty");
    uint32_t options = is_case_sensitive ? 0 : PCRE2_CASELESS;
    return (!*trigger || (rule->trigger = compile(trigger, options | PCRE2_LITERAL, error))) &&
           (rule->search = compile(search, options | PCRE2_NEVER_BACKSLASH_C, error)) &&
           (rule->replacement = respell_replacement(replace, rule->search, error));
}

static bool read_rules(RedactRules *rules, const char *text, GError **error)
{
    json_error_t fault;
    g_autoptr(json_t) document = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    if (!document)
        return error_set(error, ERR_INVALID, "line %d: %s", fault.line, fault.text);
    json_int_t version = 0;
    json_t *list = NULL;
    if (json_unpack_ex(document, &fault, JSON_STRICT, "{sI so}", "version", &version, "rules",
                       &list))
        return error_set(error, ERR_INVALID, "%s", fault.text);
    if (version != 1 || !json_is_array(list))
        return error_set(error, ERR_INVALID, "version must be 1, and rules an array");
    g_array_set_size(rules->list, (guint)json_array_size(list));
    for (guint i = 0; i < rules->list->len; i++) {
        if (read_rule(json_array_get(list, i), &g_array_index(rules->list, Rule, i), error))
            continue;
        const char *description = json_text_of(json_array_get(list, i), "description");
        if (description)
            g_prefix_error(error, "rule %u (%s): ", i + 1, description);
        else
            g_prefix_error(error, "rule %u: ", i + 1);
        return false;
    }
    return true;
}

RedactRules *redact_rules_load(const char *path, GError **error)
{
    g_autoptr(RedactRules) rules = g_atomic_rc_box_new(RedactRules);
    rules->list = g_array_new(false, true, sizeof(Rule));
    g_array_set_clear_func(rules->list, rule_clear);
    g_autofree char *text = *path ? text_read_file(path, error) : g_strdup("");
    if (text && (!*g_strchomp(text) || read_rules(rules, text, error)))
        return g_steal_pointer(&rules);
    g_prefix_error(error, "redaction_rules %s: ", path);
    return NULL;
}

RedactRules *redact_rules_ref(RedactRules *rules)
{
    return g_atomic_rc_box_acquire(rules);
}

static void rules_clear(void *rules)
{
    g_array_unref(((RedactRules *)rules)->list);
}

void redact_rules_unref(RedactRules *rules)
{
    g_atomic_rc_box_release_full(rules, rules_clear);
}

bool redact_rules_are_empty(const RedactRules *rules)
{
    return !rules->list->len;
}

/* PCRE2's own limit on steps starts again at each place in the text, and so bounds nothing. */
static int on_step(pcre2_callout_block *step, void *data)
{
    Budget *budget = data;
    size_t position = step->current_position;
    budget->work +=
        WORK_PER_STEP + MAX(position, budget->position) - MIN(position, budget->position);
    budget->position = position;
    if (budget->work < WORK_PER_LOOK)
        return 0;
    budget->work = 0;
    bool is_stopped = step->subject_length > PACED_BYTES && !pace_check(NULL);
    return is_stopped || thread_cpu_us() > budget->deadline_us ? PCRE2_ERROR_CALLOUT : 0;
}

/* NULL if it meets a limit. */
static char *apply(const Rule *rule, const char *text, pcre2_match_context *context)
{
    size_t length = strlen(text);
    if (rule->trigger) {
        pcre2_match_data *match = pcre2_match_data_create(1, NULL);
        int status = pcre2_match(rule->trigger, (PCRE2_SPTR)text, length, 0, 0, match, context);
        pcre2_match_data_free(match);
        if (status < 0)
            return status == PCRE2_ERROR_NOMATCH ? g_strdup(text) : NULL;
    }
    size_t room = length + MIN(length * 64 + KIB, MAX(length, MAX_GROWTH_BYTES));
    g_autofree char *result = g_malloc(room);
    int status = pcre2_substitute(rule->search, (PCRE2_SPTR)text, length, 0,
                                  PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY, NULL,
                                  context, (PCRE2_SPTR)rule->replacement, PCRE2_ZERO_TERMINATED,
                                  (PCRE2_UCHAR *)result, &room);
    return status < 0 ? NULL : g_steal_pointer(&result);
}

char *redact_rules_apply(const RedactRules *rules, const char *text)
{
    Budget budget = {thread_cpu_us() + BUDGET_US + (int64_t)strlen(text) / BYTES_PER_BUDGET_US, 0,
                     0};
    pcre2_match_context *context = pcre2_match_context_create(NULL);
    pcre2_set_callout(context, on_step, &budget);
    pcre2_set_heap_limit(context, MAX_HEAP_KIB);
    char *result = g_utf8_make_valid(text, -1);
    guint applied = 0;
    while (result && applied < rules->list->len) {
        g_autofree char *before = result;
        result = apply(&g_array_index(rules->list, Rule, applied++), before, context);
    }
    pcre2_match_context_free(context);
    return result ? result
                  : g_strdup_printf("(withheld: redaction rule %u took too much time or memory)",
                                    applied);
}
