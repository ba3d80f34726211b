#include "wm/plan/condition.h"

#include <inttypes.h>
#include <string.h>

#define FINGERPRINT_PREFIX FINGERPRINT_WORD " = "

/* Ordered so that AND is the minimum and OR the maximum. */
typedef enum { TRUTH_FALSE, TRUTH_UNKNOWN, TRUTH_TRUE } Truth;

typedef struct {
    guint8 truth;
    guint8 witness; /* the index of the comparison that settled it */
} Verdict;

G_STATIC_ASSERT(CONDITION_MAX_TERMS - 1 <= G_MAXUINT8);

static const char *const symbols[] = {
    [TERM_GREATER] = ">", [TERM_AT_LEAST] = ">=", [TERM_LESS] = "<", [TERM_AT_MOST] = "<=",
    [TERM_EQUAL] = "=",   [TERM_AND] = "AND",     [TERM_OR] = "OR",  [TERM_NOT] = "NOT",
};

static const Term *term_at(const Condition *condition, guint index)
{
    return &g_array_index(condition, Term, index);
}

Condition *condition_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Term));
}

void condition_push(Condition *condition, TermKind kind, const Counter *counter, int64_t limit)
{
    Term term = {kind, counter, limit, NO_FINGERPRINT};
    g_array_append_val(condition, term);
}

void condition_push_fingerprint(Condition *condition, Fingerprint fingerprint)
{
    Term term = {.kind = TERM_FINGERPRINT, .fingerprint = fingerprint};
    g_array_append_val(condition, term);
}

const char *term_symbol(TermKind kind)
{
    return symbols[kind];
}

static Truth compare(const Term *term, const int64_t metrics[METRIC_COUNT])
{
    if (term->counter->metric == METRIC_NONE)
        return TRUTH_UNKNOWN;
    int64_t value = metrics[metric_in_force(term->counter->metric, metrics)];
    if (!value && metric_is_remote(term->counter->metric))
        return TRUTH_UNKNOWN;
    bool holds = false;
    if (value > term->limit)
        holds = term->kind == TERM_GREATER || term->kind == TERM_AT_LEAST;
    else if (value < term->limit)
        holds = term->kind == TERM_LESS || term->kind == TERM_AT_MOST;
    else
        holds = term->kind != TERM_GREATER && term->kind != TERM_LESS;
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

static Truth identify(const Term *term, Fingerprint fingerprint)
{
    if (fingerprint == NO_FINGERPRINT)
        return TRUTH_UNKNOWN;
    return fingerprint == term->fingerprint ? TRUTH_TRUE : TRUTH_FALSE;
}

/* Of two that say the same, a counter is the better witness, as it has a value to report. */
static Verdict join(const Condition *condition, TermKind kind, Verdict left, Verdict right)
{
    if (left.truth == right.truth)
        return term_at(condition, left.witness)->counter ? left : right;
    return (kind == TERM_AND) == (left.truth < right.truth) ? left : right;
}

static Verdict evaluate(const Condition *condition, const int64_t metrics[METRIC_COUNT],
                        Fingerprint fingerprint)
{
    Verdict stack[CONDITION_MAX_TERMS + 2] = {0};
    Verdict *top = stack + 1;
    for (guint i = 0; i < condition->len; i++) {
        const Term *term = term_at(condition, i);
        if (term->counter) {
            *++top = (Verdict){compare(term, metrics), (guint8)i};
        } else if (term->kind == TERM_FINGERPRINT) {
            *++top = (Verdict){identify(term, fingerprint), (guint8)i};
        } else if (term->kind == TERM_NOT) {
            top->truth = TRUTH_TRUE - top->truth;
        } else {
            top--;
            top[0] = join(condition, term->kind, top[0], top[1]);
        }
    }
    return *top;
}

bool condition_holds(const Condition *condition, const int64_t metrics[METRIC_COUNT],
                     Fingerprint fingerprint)
{
    return evaluate(condition, metrics, fingerprint).truth == TRUTH_TRUE;
}

static const Counter *first_counter_of(const Condition *condition, Metric metric)
{
    for (guint i = 0; i < condition->len; i++) {
        const Counter *counter = term_at(condition, i)->counter;
        if (counter && counter->metric == metric)
            return counter;
    }
    return NULL;
}

bool condition_uses(const Condition *condition, Metric metric)
{
    return first_counter_of(condition, metric) != NULL;
}

bool condition_names_fingerprint(const Condition *condition)
{
    for (guint i = 0; i < condition->len; i++)
        if (term_at(condition, i)->kind == TERM_FINGERPRINT)
            return true;
    return false;
}

const Counter *condition_unreported_counter(const Condition *condition)
{
    return first_counter_of(condition, METRIC_NONE);
}

const Counter *condition_remote_counter(const Condition *condition)
{
    for (guint i = 0; i < condition->len; i++) {
        const Counter *counter = term_at(condition, i)->counter;
        if (counter && metric_is_remote(counter->metric))
            return counter;
    }
    return NULL;
}

int64_t condition_witness(const Condition *condition, const int64_t metrics[METRIC_COUNT],
                          Fingerprint fingerprint)
{
    const Counter *counter =
        term_at(condition, evaluate(condition, metrics, fingerprint).witness)->counter;
    Metric metric = counter ? counter->metric : METRIC_NONE;
    return metric == METRIC_NONE ? -1 : metrics[metric_in_force(metric, metrics)];
}

int64_t condition_slack(const Condition *condition, Metric metric, int64_t value)
{
    int64_t slack = INT64_MAX;
    for (guint i = 0; i < condition->len; i++) {
        const Term *term = term_at(condition, i);
        if (term->counter && term->counter->metric == metric && value <= term->limit)
            slack = MIN(slack, MAX(term->limit - value, 1));
    }
    return slack;
}

char *condition_encode(const Condition *condition)
{
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < condition->len; i++) {
        const Term *term = term_at(condition, i);
        if (i)
            g_string_append_c(out, ';');
        if (term->counter)
            g_string_append_printf(out, "%s %s %" PRId64, term->counter->name, symbols[term->kind],
                                   term->limit);
        else if (term->kind == TERM_FINGERPRINT)
            g_string_append_printf(out, FINGERPRINT_PREFIX "%s",
                                   fingerprint_format(term->fingerprint).digits);
        else
            g_string_append(out, symbols[term->kind]);
    }
    return g_string_free(out, FALSE);
}

/* Appends one term, and keeps count of the values that evaluation would have on its stack. */
static bool decode_term(Condition *condition, const char *text, int *depth)
{
    Fingerprint fingerprint = NO_FINGERPRINT;
    if (g_str_has_prefix(text, FINGERPRINT_PREFIX) &&
        fingerprint_parse(text + strlen(FINGERPRINT_PREFIX), &fingerprint, NULL)) {
        condition_push_fingerprint(condition, fingerprint);
        return ++*depth > 0;
    }
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    guint count = g_strv_length(words);
    TermKind kind = TERM_GREATER;
    while (kind <= TERM_NOT && g_strcmp0(words[count == 3], symbols[kind]) != 0)
        kind++;
    if (kind > TERM_NOT || count != (kind < TERM_AND ? 3 : 1))
        return false;

    const Counter *counter = NULL;
    int64_t limit = 0;
    if (kind < TERM_AND) {
        counter = counter_find(words[0], NULL);
        if (!counter || !units_parse(UNIT_COUNT, words[2], &limit, NULL))
            return false;
        ++*depth;
    } else if (kind != TERM_NOT) {
        --*depth;
    }
    condition_push(condition, kind, counter, limit);
    return *depth > 0;
}

Condition *condition_decode(const char *text)
{
    g_autoptr(GArray) condition = condition_new();
    g_auto(GStrv) terms = g_strsplit(text, ";", CONDITION_MAX_TERMS);
    int depth = 0;
    for (char **term = terms; *term; term++)
        if (!decode_term(condition, *term, &depth))
            return NULL;
    return depth == 1 ? g_steal_pointer(&condition) : NULL;
}
