#include "server/run/memo.h"

#include <string.h>

#include "base/units.h"
#include "catalog/change.h"

#define MAX_BYTES (16 * MIB)
#define MAX_ENTRY_BYTES (MAX_BYTES / 16)
#define MAX_TEXT (32 * KIB)

/* One pool's entries. */
typedef struct {
    char *pool;
    GQueue entries; /* the least recently used first */
    int64_t bytes;
} Shelf;

typedef struct {
    char *key;
    JobReply *reply;
    int64_t bytes;
    Shelf *shelf;
    int64_t edition; /* of the catalog, at which it is known to hold */
    int64_t kept_us;
    GList link;
} Entry;

struct Memo {
    GHashTable *entries; /* by key */
    GHashTable *shelves; /* by pool; none is empty */
    int64_t bytes;
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_free(entry->key);
    job_reply_unref(entry->reply);
    g_free(entry);
}

Memo *memo_new(void)
{
    Memo *memo = g_new0(Memo, 1);
    memo->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    memo->shelves = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return memo;
}

void memo_free(Memo *memo)
{
    g_hash_table_unref(memo->entries);
    g_hash_table_unref(memo->shelves);
    g_free(memo);
}

char *memo_key(JobRequest request)
{
    gsize length = 0;
    const char *text = g_bytes_get_data(request.bulk, &length);
    if (length > MAX_TEXT)
        return NULL;
    request.analyze.now = 0;
    g_autofree char *head = job_request_encode(&request);
    return g_strdup_printf("%s%.*s", head, (int)length, length ? text : "");
}

static void forget(Memo *memo, Entry *entry)
{
    Shelf *shelf = entry->shelf;
    g_queue_unlink(&shelf->entries, &entry->link);
    shelf->bytes -= entry->bytes;
    memo->bytes -= entry->bytes;
    g_hash_table_remove(memo->entries, entry->key);
    if (!shelf->entries.length)
        g_hash_table_remove(memo->shelves, shelf->pool);
}

static bool is_outdated(const Entry *entry, const Clerk *clerk)
{
    const Analysis *analysis = &entry->reply->analysis;
    /* It lists every table that its user may read. */
    if (analysis->readable)
        return true;
    for (guint i = 0; i < analysis->sought->len; i++) {
        const FullName *name = analysis->sought->pdata[i];
        if (catalog_table_edition(clerk, name->database, name->name) > entry->edition)
            return true;
    }
    return false;
}

JobReply *memo_find(Memo *memo, const Clerk *clerk, const char *key)
{
    Entry *entry = key ? g_hash_table_lookup(memo->entries, key) : NULL;
    if (!entry)
        return NULL;
    int64_t edition = catalog_edition(clerk);
    bool is_old = entry->reply->analysis.sought->len &&
                  g_get_monotonic_time() - entry->kept_us > catalog_shelf_life_us();
    if (is_old || (edition != entry->edition && is_outdated(entry, clerk))) {
        forget(memo, entry);
        return NULL;
    }
    entry->edition = edition;
    g_queue_unlink(&entry->shelf->entries, &entry->link);
    g_queue_push_tail_link(&entry->shelf->entries, &entry->link);
    return job_reply_ref(entry->reply);
}

static void forget_one(Memo *memo)
{
    Shelf *fullest = NULL;
    GHashTableIter iter;
    g_hash_table_iter_init(&iter, memo->shelves);
    for (void *shelf; g_hash_table_iter_next(&iter, NULL, &shelf);)
        if (!fullest || ((Shelf *)shelf)->bytes > fullest->bytes)
            fullest = shelf;
    g_assert(fullest);
    forget(memo, g_queue_peek_head(&fullest->entries));
}

static Shelf *shelf_of(Memo *memo, const char *pool)
{
    Shelf *shelf = g_hash_table_lookup(memo->shelves, pool);
    if (!shelf) {
        shelf = g_new0(Shelf, 1);
        shelf->pool = g_strdup(pool);
        g_hash_table_insert(memo->shelves, shelf->pool, shelf);
    }
    return shelf;
}

void memo_keep(Memo *memo, int64_t edition, const char *key, const char *pool, JobReply *reply)
{
    /* A write's own commit would make it stale. */
    if (!key || reply->footprint > MAX_ENTRY_BYTES || reply->analysis.writes->len ||
        reply->analysis.used_now || g_hash_table_contains(memo->entries, key))
        return;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){g_strdup(key),
                     job_reply_ref(reply),
                     reply->footprint + (int64_t)strlen(key),
                     shelf_of(memo, pool ? pool : ""),
                     edition,
                     g_get_monotonic_time(),
                     .link.data = entry};
    g_hash_table_insert(memo->entries, entry->key, entry);
    g_queue_push_tail_link(&entry->shelf->entries, &entry->link);
    entry->shelf->bytes += entry->bytes;
    memo->bytes += entry->bytes;
    while (memo->bytes > MAX_BYTES)
        forget_one(memo);
}
