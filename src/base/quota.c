#include "base/quota.h"

#include <inttypes.h>

#include "base/error.h"

#define RESERVE_PERCENT 10
/* One to look with and one to act with, however small the total is. */
#define LEAST_RESERVE 2

void quota_clear(Quota *quota)
{
    g_clear_pointer(&quota->held, g_hash_table_unref);
}

int64_t quota_held(const Quota *quota, const char *name)
{
    const int64_t *held = quota->held ? g_hash_table_lookup(quota->held, name) : NULL;
    return held ? *held : 0;
}

static int64_t part_of(int64_t total, int64_t percent)
{
    return total / 100 * percent + (total % 100 * percent + 99) / 100;
}

int64_t quota_reserve(const Quota *quota)
{
    return quota->total ? MAX(part_of(quota->total, RESERVE_PERCENT), LEAST_RESERVE) : 0;
}

QuotaVerdict quota_judge(const Quota *quota, Holder holder, int64_t amount)
{
    int64_t left = quota->total - quota->used;
    /* A total of one cannot be shared. */
    int64_t kept = quota->total > 1 ? part_of(quota->total, quota->reserved_percent) : 0;
    if (amount <= left - kept)
        return QUOTA_ALLOWED;

    int64_t would_hold = quota_held(quota, holder.name) + amount;
    int64_t reserve = holder.has_reserve ? quota_reserve(quota) : 0;
    bool holds_little = would_hold <= left || (would_hold <= reserve && amount <= left + reserve);
    if (holds_little && would_hold <= quota->total - kept)
        return QUOTA_ALLOWED;
    return amount <= left ? QUOTA_KEPT : QUOTA_FULL;
}

char *quota_explain(const Quota *quota, Holder holder, QuotaVerdict verdict)
{
    g_autofree char *total = units_format(quota->unit, quota->total);
    if (verdict == QUOTA_FULL)
        return g_strdup_printf("the server is at its %s of %s", quota->setting, total);
    return g_strdup_printf("the server is near its %s of %s: %s holds %" PRId64 "%s, and the rest "
                           "is kept for others (reserved_percent)",
                           quota->setting, total, holder.name, quota_held(quota, holder.name),
                           quota->unit == UNIT_BYTES ? " bytes" : "");
}

void quota_add(Quota *quota, const char *name, int64_t amount)
{
    if (!quota->held)
        quota->held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    int64_t *held = g_hash_table_lookup(quota->held, name);
    if (!held) {
        held = g_new0(int64_t, 1);
        g_hash_table_insert(quota->held, g_strdup(name), held);
    }
    quota->used += amount;
    *held += amount;
    g_assert(*held >= 0);
    if (!*held)
        g_hash_table_remove(quota->held, name);
}

bool quota_take(Quota *quota, Holder holder, int64_t amount, GError **error)
{
    QuotaVerdict verdict = quota_judge(quota, holder, amount);
    if (verdict == QUOTA_ALLOWED) {
        quota_add(quota, holder.name, amount);
        return true;
    }
    g_autofree char *reason = quota_explain(quota, holder, verdict);
    return error_set(error, ERR_LIMIT, "%c%s", g_ascii_toupper(*reason), reason + 1);
}
