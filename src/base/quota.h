/*
 * A total that many users draw on, such as sessions or bytes, and the rule that keeps one of them
 * from locking out the rest. It has no clock, I/O or lock.
 *
 * All but the last part of a total is first come, first served. Of that part a user may have more
 * only while they hold less than is left, so some always remains for one who holds nothing.
 * Administrators have a reserve beyond the total, for when many users have filled it together.
 */
#pragma once

#include "base/units.h"

typedef struct {
    const char *name; /* a user's folded name; before a login, an address */
    bool has_reserve; /* `admins` names them. When it is empty nobody has, as everybody would */
} Holder;

typedef enum {
    QUOTA_ALLOWED,
    QUOTA_KEPT, /* what is left is kept for others */
    QUOTA_FULL,
} QuotaVerdict;

typedef struct {
    const char *setting; /* what a refusal names */
    Unit unit;
    int64_t total;
    int64_t reserved_percent; /* the size of the last part */

    int64_t used;
    GHashTable *held; /* by holders' names; NULL until something is taken */
} Quota;

/* A Quota starts with its first four fields set, which may change at any time, and zeros. */
void quota_clear(Quota *quota);

int64_t quota_held(const Quota *quota, const char *name);

/* How far past the total administrators may go. */
int64_t quota_reserve(const Quota *quota);

QuotaVerdict quota_judge(const Quota *quota, Holder holder, int64_t amount);

/* Why not, as a clause: "the server is at its max_sessions of 10". */
char *quota_explain(const Quota *quota, Holder holder, QuotaVerdict verdict);

/* Counts `amount` without asking. A negative one gives it back. */
void quota_add(Quota *quota, const char *name, int64_t amount);

/* Judges, and then counts it or sets ERR_LIMIT. */
bool quota_take(Quota *quota, Holder holder, int64_t amount, GError **error);
