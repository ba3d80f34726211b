#include "server/run/remnants.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "server/core/recap.h"
#include "server/run/admission.h"
#include "server/run/memo.h"
#include "storage/folder.h"
#include "storage/remote/room.h"
#include "store/scrub.h"
#include "warehouse/warehouse.h"

#define STATEMENTS_PER_SLICE 32
#define CHUNK_BYTES ((size_t)(256 * KIB))
#define LIVE "live statements"

typedef struct {
    Operation *operation;
    char *path;
    bool holds_value;
} Spooled;

struct Remnants {
    Task *task;
    Needle *needle;
    json_t *report;
    GovernorWalk *walk;
    GArray *spooled;
    char *cache_dir;
    const char *staging_dir;
};

static void spooled_clear(void *data)
{
    Spooled *spooled = data;
    operation_unref(spooled->operation);
    g_free(spooled->path);
}

static void list_spools(Remnants *remnants, const Sessions *sessions)
{
    g_autoptr(GList) operations = sessions_list_operations(sessions);
    for (const GList *link = operations; link; link = link->next) {
        Operation *operation = link->data;
        const char *path = operation->spool ? spool_file(operation->spool) : NULL;
        if (path)
            g_array_append_val(remnants->spooled,
                               ((Spooled){operation_ref(operation), g_strdup(path), false}));
    }
}

static void forget_failures(Needle *needle, const Sessions *sessions)
{
    g_autoptr(GPtrArray) all = sessions_list(sessions);
    for (guint i = 0; i < all->len; i++) {
        Session *session = all->pdata[i];
        const char *failure = session->last_closed ? session->last_closed->failure : NULL;
        if (failure && needle_is_in(needle, failure, strlen(failure)))
            g_clear_pointer(&session->last_closed, recap_unref);
    }
}

Remnants *remnants_new(Task *task, Needle *needle, json_t *report)
{
    Server *server = task->server;
    Remnants *remnants = g_new(Remnants, 1);
    *remnants = (Remnants){task,
                           needle,
                           report,
                           governor_walk_new(server->governor),
                           g_array_new(false, false, sizeof(Spooled)),
                           room_folder(server->settings, server->state_dir),
                           warehouse_staging(server->warehouse)};
    g_array_set_clear_func(remnants->spooled, spooled_clear);
    list_spools(remnants, server->sessions);
    forget_failures(needle, server->sessions);
    memo_free(server->memo);
    server->memo = memo_new();
    scrub_count(report, SCRUB_ERASED, LIVE, NULL, 0);
    return remnants;
}

void remnants_free(Remnants *remnants)
{
    governor_walk_free(remnants->walk);
    g_array_unref(remnants->spooled);
    g_free(remnants->cache_dir);
    g_free(remnants);
}

/* The values become secrets of the statement, as it may yet fail with an error that has them. */
static void scrub_task(Remnants *remnants, Task *task)
{
    Needle *needle = remnants->needle;
    bool held = needle_scrub(needle, task->kept.text);
    held |= needle_scrub(needle, task->admission->application);
    held |= task->statement && needle_scrub(needle, (char *)task->statement->normalized);
    if (!held)
        return;
    g_autofree char *values = text_join(remnants->task->statement->values, " ");
    g_autofree char *earlier = task->kept.secrets;
    task->kept.secrets = g_strjoin(" ", values, earlier, NULL);
    admission_show_text(task);
    scrub_count(remnants->report, SCRUB_ERASED, LIVE, NULL, 1);
}

bool remnants_scrub_live(Remnants *remnants)
{
    for (int i = 0; i < STATEMENTS_PER_SLICE; i++) {
        const Governed *governed = governor_walk_next(remnants->walk);
        if (!governed)
            return false;
        if (governed->owner != remnants->task)
            scrub_task(remnants, governed->owner);
    }
    return true;
}

/* One that has gone holds nothing, and one that cannot be read may hold anything. */
static bool file_holds(const char *path, Needle *needle)
{
    g_autoptr(FileReader) reader = file_open(path, NULL);
    if (!reader)
        return file_kind(path) != FILE_MISSING;
    size_t size = CHUNK_BYTES + NEEDLE_MAX_SPELLING;
    g_autofree char *chunk = g_malloc(size);
    for (int64_t offset = 0;; offset += CHUNK_BYTES) {
        int64_t length = file_read(reader, chunk, size, offset, NULL);
        if (length < 0 || needle_is_in(needle, chunk, (size_t)length))
            return true;
        if ((size_t)length < size)
            return false;
    }
}

bool remnants_search_spools(Remnants *remnants, GError **error)
{
    for (guint i = 0; i < remnants->spooled->len; i++) {
        Spooled *spooled = &g_array_index(remnants->spooled, Spooled, i);
        spooled->holds_value = file_holds(spooled->path, remnants->needle);
    }
    return pace_check(error);
}

void remnants_drop_spools(Remnants *remnants)
{
    g_autoptr(GError) cause = NULL;
    error_set(&cause, ERR_KILLED, "Query killed: its rows held a value that has been scrubbed");
    for (guint i = 0; i < remnants->spooled->len; i++) {
        const Spooled *spooled = &g_array_index(remnants->spooled, Spooled, i);
        if (spooled->holds_value)
            operation_lose_rows(spooled->operation, cause);
    }
}

static int64_t count_files(const char *folder, GHashTable *searched)
{
    int64_t count = 0;
    GQueue folders = G_QUEUE_INIT;
    g_queue_push_tail(&folders, g_strdup(folder));
    for (char *path; (path = g_queue_pop_head(&folders)); g_free(path)) {
        g_autoptr(GPtrArray) entries = folder_list(path, NULL);
        for (guint i = 0; entries && i < entries->len; i++) {
            const FolderEntry *entry = entries->pdata[i];
            if (entry->kind == FILE_FOLDER)
                g_queue_push_tail(&folders, g_strdup(entry->path));
            count += entry->kind == FILE_REGULAR && !g_hash_table_contains(searched, entry->path);
        }
    }
    return count;
}

bool remnants_remove_files(Remnants *remnants, GError **error)
{
    g_autoptr(GHashTable) searched = g_hash_table_new(g_str_hash, g_str_equal);
    int64_t dropped = 0;
    for (guint i = 0; i < remnants->spooled->len; i++) {
        const Spooled *spooled = &g_array_index(remnants->spooled, Spooled, i);
        g_hash_table_add(searched, spooled->path);
        dropped += spooled->holds_value;
        if (spooled->holds_value && !file_remove(spooled->path, error))
            return false;
    }
    scrub_count(remnants->report, SCRUB_ERASED, "spooled results", NULL, dropped);
    /* Its blocks are parts of compressed files, which cannot be searched. */
    int64_t segments = 0;
    if (!room_empty(remnants->cache_dir, &segments, error))
        return false;
    scrub_count(remnants->report, SCRUB_ERASED, "data cache", NULL, segments);
    int64_t in_use = count_files(remnants->task->server->scratch_dir, searched) +
                     count_files(remnants->staging_dir, searched);
    if (in_use)
        scrub_count(remnants->report, SCRUB_LEFT, "files of running statements", NULL, in_use);
    return pace_check(error);
}
