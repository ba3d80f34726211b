#include "server/core/auth/vouchers.h"

#include <string.h>

#include "server/core/handle.h"

#define MAX_VOUCHERS 16384

struct Vouchers {
    Handle key; /* random */
    GHashTable *by_digest;
    GHashTable *counts; /* by user */
    GQueue by_age;
};

typedef struct {
    Voucher voucher;
    char *digest;
    char *user;
    GList link;
} Kept;

static void kept_free(void *data)
{
    Kept *kept = data;
    g_free(kept->voucher.account);
    g_free(kept->digest);
    g_free(kept->user);
    g_free(kept);
}

Vouchers *vouchers_new(void)
{
    Vouchers *vouchers = g_new(Vouchers, 1);
    *vouchers = (Vouchers){
        handle_new(), .by_digest = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, kept_free),
        .counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return vouchers;
}

void vouchers_free(Vouchers *vouchers)
{
    g_hash_table_unref(vouchers->by_digest);
    g_hash_table_unref(vouchers->counts);
    g_free(vouchers);
}

char *vouchers_digest(const Vouchers *vouchers, const char *user, const char *password)
{
    g_autoptr(GHmac) hmac = g_hmac_new(G_CHECKSUM_SHA256, vouchers->key.secret, HANDLE_BYTES);
    g_hmac_update(hmac, (const guchar *)user, (gssize)strlen(user) + 1);
    g_hmac_update(hmac, (const guchar *)password, -1);
    return g_strdup(g_hmac_get_string(hmac));
}

Voucher *vouchers_find(const Vouchers *vouchers, const char *digest)
{
    Kept *kept = g_hash_table_lookup(vouchers->by_digest, digest);
    return kept ? &kept->voucher : NULL;
}

bool vouchers_know(const Vouchers *vouchers, const char *user)
{
    return g_hash_table_contains(vouchers->counts, user);
}

static void count(Vouchers *vouchers, const char *user, int change)
{
    int total = GPOINTER_TO_INT(g_hash_table_lookup(vouchers->counts, user)) + change;
    if (total)
        g_hash_table_insert(vouchers->counts, g_strdup(user), GINT_TO_POINTER(total));
    else
        g_hash_table_remove(vouchers->counts, user);
}

void vouchers_remove(Vouchers *vouchers, const char *digest)
{
    Kept *kept = g_hash_table_lookup(vouchers->by_digest, digest);
    if (!kept)
        return;
    count(vouchers, kept->user, -1);
    g_queue_unlink(&vouchers->by_age, &kept->link);
    g_hash_table_remove(vouchers->by_digest, digest);
}

void vouchers_add(Vouchers *vouchers, const char *digest, const char *user, const char *account,
                  int method)
{
    vouchers_remove(vouchers, digest);
    if (vouchers->by_age.length == MAX_VOUCHERS)
        vouchers_remove(vouchers, ((Kept *)g_queue_peek_head(&vouchers->by_age))->digest);
    Kept *kept = g_new(Kept, 1);
    *kept = (Kept){{g_strdup(account), method, .checked_at = g_get_monotonic_time()},
                   g_strdup(digest),
                   g_strdup(user),
                   {.data = kept}};
    count(vouchers, user, 1);
    g_hash_table_insert(vouchers->by_digest, kept->digest, kept);
    g_queue_push_tail_link(&vouchers->by_age, &kept->link);
}

void vouchers_keep_only(Vouchers *vouchers, int method)
{
    for (GList *link = vouchers->by_age.head; link;) {
        const Kept *kept = link->data;
        link = link->next;
        if (kept->voucher.method != method)
            vouchers_remove(vouchers, kept->digest);
    }
}
