/* A trigger's condition: comparisons of counters or the fingerprint, joined by AND, OR and NOT. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/fingerprint.h"
#include "wm/plan/counter.h"

#define CONDITION_MAX_TERMS 256
#define FINGERPRINT_WORD "FINGERPRINT"

typedef enum {
    TERM_GREATER,
    TERM_AT_LEAST,
    TERM_LESS,
    TERM_AT_MOST,
    TERM_EQUAL,
    TERM_AND,
    TERM_OR,
    TERM_NOT,
    TERM_FINGERPRINT,
} TermKind;

typedef struct {
    TermKind kind;
    const Counter *counter; /* NULL from TERM_AND on */
    int64_t limit;
    Fingerprint fingerprint;
} Term;

/* An array of Term in postfix order, at most CONDITION_MAX_TERMS long. Shared once built. */
typedef GArray Condition;

Condition *condition_new(void);
void condition_push(Condition *condition, TermKind kind, const Counter *counter, int64_t limit);
void condition_push_fingerprint(Condition *condition, Fingerprint fingerprint);
const char *term_symbol(TermKind kind);

/*
 * A comparison on an unreported counter, or of NO_FINGERPRINT, is unknown, as with SQL's NULL, and
 * never makes it hold.
 */
bool condition_holds(const Condition *condition, const int64_t metrics[METRIC_COUNT],
                     Fingerprint fingerprint);

bool condition_uses(const Condition *condition, Metric metric);
bool condition_names_fingerprint(const Condition *condition);

/* The first counter that no engine reports, or NULL. */
const Counter *condition_unreported_counter(const Condition *condition);

/* The first counter that only a remote engine reports, or NULL. */
const Counter *condition_remote_counter(const Condition *condition);

/*
 * The value to report when it fires: that of the first counter that makes it hold, or -1 if the
 * fingerprint alone does.
 */
int64_t condition_witness(const Condition *condition, const int64_t metrics[METRIC_COUNT],
                          Fingerprint fingerprint);

/* How far `metric` can grow before a comparison on it may change, or INT64_MAX. */
int64_t condition_slack(const Condition *condition, Metric metric, int64_t value);

/* The stored form, such as "BYTES_READ > 10;ELAPSED_TIME > 5;AND". Decoding gives NULL if bad. */
char *condition_encode(const Condition *condition);
Condition *condition_decode(const char *text);
