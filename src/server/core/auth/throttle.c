#include "server/core/auth/throttle.h"

#define MAX_TALLIES 16384
/* Many users may share an address, so it may fail this many times as often as one name. */
#define ADDRESS_FACTOR 10

typedef struct {
    char *key;
    int64_t since;
    int64_t failures;
    bool has_refused;
} Tally;

struct Throttle {
    GHashTable *tallies;
    GQueue by_age;
};

Throttle *throttle_new(void)
{
    Throttle *throttle = g_new0(Throttle, 1);
    throttle->tallies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return throttle;
}

void throttle_free(Throttle *throttle)
{
    g_queue_clear(&throttle->by_age);
    g_hash_table_unref(throttle->tallies);
    g_free(throttle);
}

static void forget_oldest(Throttle *throttle)
{
    const Tally *oldest = g_queue_pop_head(&throttle->by_age);
    g_hash_table_remove(throttle->tallies, oldest->key);
}

static ThrottleState ask(Throttle *throttle, const char *key, int64_t limit)
{
    Tally *tally = g_hash_table_lookup(throttle->tallies, key);
    if (!tally || tally->failures < limit)
        return THROTTLE_OPEN;
    ThrottleState state = tally->has_refused ? THROTTLE_SHUT : THROTTLE_JUST_SHUT;
    tally->has_refused = true;
    return state;
}

/* A directory takes many spellings for one name, which must not each get their own guesses. */
static char *key_of(const char *address, const char *user)
{
    g_autofree char *plain = g_utf8_normalize(user, -1, G_NORMALIZE_NFKC);
    GString *key = g_string_append_c(g_string_new(address), ' ');
    for (const char *at = plain; at && *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (!g_unichar_isspace(letter) && !g_unichar_iszerowidth(letter))
            g_string_append_unichar(key, g_unichar_tolower(letter));
    }
    return g_string_free(key, FALSE);
}

ThrottleState throttle_ask(Throttle *throttle, const Settings *settings, const char *address,
                           const char *user)
{
    int64_t expired = g_get_monotonic_time() - settings->login_failure_window * 1000;
    for (const Tally *oldest;
         (oldest = g_queue_peek_head(&throttle->by_age)) && oldest->since <= expired;)
        forget_oldest(throttle);
    g_autofree char *pair = key_of(address, user);
    ThrottleState state = ask(throttle, address, settings->max_login_failures * ADDRESS_FACTOR);
    return state == THROTTLE_OPEN ? ask(throttle, pair, settings->max_login_failures) : state;
}

static void count(Throttle *throttle, const char *key)
{
    Tally *tally = g_hash_table_lookup(throttle->tallies, key);
    if (!tally) {
        if (throttle->by_age.length == MAX_TALLIES)
            forget_oldest(throttle);
        tally = g_new(Tally, 1);
        *tally = (Tally){.key = g_strdup(key), .since = g_get_monotonic_time()};
        g_hash_table_insert(throttle->tallies, tally->key, tally);
        g_queue_push_tail(&throttle->by_age, tally);
    }
    tally->failures++;
}

void throttle_count_failure(Throttle *throttle, const char *address, const char *user)
{
    g_autofree char *pair = key_of(address, user);
    count(throttle, address);
    count(throttle, pair);
}

static void uncount(Throttle *throttle, const char *key)
{
    Tally *tally = g_hash_table_lookup(throttle->tallies, key);
    if (tally && tally->failures)
        tally->failures--;
}

void throttle_forgive(Throttle *throttle, const char *address, const char *user)
{
    g_autofree char *pair = key_of(address, user);
    uncount(throttle, address);
    uncount(throttle, pair);
}
