#include "wm/run/allowance.h"

#define REFILL_CORES 0.05
#define FULL_US 500000.0
#define MAX_STATEMENTS 16
#define FEWEST_TO_SWEEP 64

struct Purse {
    double spent_us;
    int64_t spent_at;
    int statements;
};

void purses_init(Purses *purses)
{
    *purses =
        (Purses){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), FEWEST_TO_SWEEP};
}

void purses_clear(Purses *purses)
{
    g_hash_table_unref(purses->by_user);
}

static double spent_us(const Purse *purse, int64_t now)
{
    return MAX(purse->spent_us - REFILL_CORES * (double)(now - purse->spent_at), 0);
}

static gboolean is_as_new(void *user G_GNUC_UNUSED, void *value, void *now)
{
    const Purse *purse = value;
    return !purse->statements && spent_us(purse, *(const int64_t *)now) <= 0;
}

static Purse *add_purse(Purses *purses, const char *user, int64_t now)
{
    if (g_hash_table_size(purses->by_user) >= purses->sweep_at) {
        g_hash_table_foreach_remove(purses->by_user, is_as_new, &now);
        purses->sweep_at = 2 * g_hash_table_size(purses->by_user) + FEWEST_TO_SWEEP;
    }
    Purse *purse = g_new(Purse, 1);
    *purse = (Purse){.spent_at = now};
    g_hash_table_insert(purses->by_user, g_strdup(user), purse);
    return purse;
}

Purse *purse_open(Purses *purses, const char *user, int64_t now)
{
    Purse *purse = g_hash_table_lookup(purses->by_user, user);
    if (!purse)
        purse = add_purse(purses, user, now);
    if (purse->statements == MAX_STATEMENTS)
        return NULL;
    purse->statements++;
    return purse;
}

void purse_close(Purse *purse)
{
    purse->statements--;
}

bool purse_is_empty(const Purse *purse, int64_t now)
{
    return spent_us(purse, now) >= FULL_US;
}

void purse_draw(Purse *purse, int64_t cpu_us, int64_t now)
{
    purse->spent_us = spent_us(purse, now) + (double)cpu_us;
    purse->spent_at = now;
}
