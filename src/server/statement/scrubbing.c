/*
 * Texts pass from live statements through history's backlog into the sys database, and from its
 * rows into its free space and its log. The stages follow them, so that none slips behind.
 */
#include "server/statement/scrubbing.h"

#include <inttypes.h>
#include <string.h>

#include "base/credentials.h"
#include "base/error.h"
#include "profile/pack.h"
#include "server/core/audit.h"
#include "server/core/history.h"
#include "server/core/openlineage/herald.h"
#include "server/run/remnants.h"
#include "storage/folder.h"
#include "store/scrub.h"
#include "store/wipe.h"

#define READERS_REST_US 200000
#define COPIES "sys-format-*.bak"

typedef struct {
    Needle *needle;
    json_t *report;
    Remnants *remnants;
    struct event *timer;
    GAsyncQueue *history_written;
    Scrub *scrub;
    int64_t wiped_pages;
    WipeProgress wipe;
} Scrubbing;

/* One that is damaged cannot be shown to be clean, and is of no use. */
static bool is_in_profile(Needle *needle, GBytes *packed)
{
    g_autoptr(json_t) facts = profile_unpack(packed);
    g_autofree char *text = json_dumps(facts, JSON_COMPACT);
    return !text || needle_is_in(needle, text, strlen(text));
}

static bool make_needle(Task *task, GError **error)
{
    Scrubbing *scrubbing = task->state;
    return (scrubbing->needle = needle_new(task->statement->values, error)) != NULL;
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *task)
{
    stages_resume(task);
}

static bool begin(Task *task, GError **error G_GNUC_UNUSED)
{
    Scrubbing *scrubbing = task->state;
    task_audit(task, "SCRUB", task->operation->query_id);
    scrubbing->report = json_object();
    scrubbing->timer = evtimer_new(task->server->loop, on_timer, task);
    scrubbing->remnants = remnants_new(task, scrubbing->needle, scrubbing->report);
    scrubbing->scrub = scrub_new(scrubbing->needle, is_in_profile, NULL, scrubbing->report);
    task_set_columns(task, "outcome string,place string,object string,count bigint");
    task_publish_columns(task);
    return true;
}

static bool rest(Task *task)
{
    const Scrubbing *scrubbing = task->state;
    struct timeval delay = {.tv_usec = scrubbing->wipe == WIPE_WAITS ? READERS_REST_US : 0};
    return evtimer_add(scrubbing->timer, &delay) == 0;
}

static void end_rest(Task *task)
{
    evtimer_del(((Scrubbing *)task->state)->timer);
}

static bool has_more_live(Task *task)
{
    return remnants_scrub_live(((Scrubbing *)task->state)->remnants);
}

static bool search_spools(Task *task, GError **error)
{
    return remnants_search_spools(((Scrubbing *)task->state)->remnants, error);
}

static bool drop_spools_and_flush(Task *task, GError **error G_GNUC_UNUSED)
{
    Scrubbing *scrubbing = task->state;
    remnants_drop_spools(scrubbing->remnants);
    scrubbing->history_written = history_flush(task->server->history);
    return true;
}

static bool drop_events(Task *task, GError **error G_GNUC_UNUSED)
{
    Scrubbing *scrubbing = task->state;
    scrub_count(scrubbing->report, SCRUB_ERASED, "OpenLineage events", NULL,
                herald_scrub(task->server->herald, scrubbing->needle));
    return true;
}

static bool await_history(Task *task, GError **error)
{
    const Scrubbing *scrubbing = task->state;
    while (!g_async_queue_timeout_pop(scrubbing->history_written, HISTORY_PATIENCE_US))
        if (!pace_check(error))
            return false;
    return true;
}

static bool has_more_rows(Task *task)
{
    return !scrub_is_done(((Scrubbing *)task->state)->scrub);
}

static bool search_rows(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    scrub_search(((Scrubbing *)task->state)->scrub, store);
    return true;
}

static bool has_found_rows(Task *task)
{
    return scrub_has_found(((Scrubbing *)task->state)->scrub);
}

static bool rewrite_rows(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    scrub_rewrite(((Scrubbing *)task->state)->scrub, store);
    return true;
}

static bool scrub_copies(Task *task, GError **error)
{
    Scrubbing *scrubbing = task->state;
    g_autoptr(GPtrArray) entries = folder_list(task->server->state_dir, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (g_pattern_match_simple(COPIES ".partial", entry->name) &&
            !file_remove(entry->path, error))
            return false;
        if (!g_pattern_match_simple(COPIES, entry->name))
            continue;
        g_autoptr(Scrub) scrub =
            scrub_new(scrubbing->needle, is_in_profile, entry->name, scrubbing->report);
        g_autoptr(GError) fault = NULL;
        if (!scrub_copy(scrub, entry->path, &fault))
            scrub_count(scrubbing->report, SCRUB_LEFT, entry->name, fault->message, 1);
    }
    return entries && pace_check(error);
}

static bool remove_files(Task *task, GError **error)
{
    return remnants_remove_files(((Scrubbing *)task->state)->remnants, error);
}

static bool has_more_pages(Task *task)
{
    return ((Scrubbing *)task->state)->wipe != WIPE_DONE;
}

static bool wipe_pages(Task *task, GError **error)
{
    Scrubbing *scrubbing = task->state;
    scrubbing->wipe = wipe_step(clerk_store(task->clerk), &scrubbing->wiped_pages, error);
    return scrubbing->wipe != WIPE_FAILED;
}

static const Stage *rest_if_held_up(const Task *task)
{
    static const Stage stages[] = {
        {.waits = rest, .leave = end_rest, .waits_for = "a reader of the sys database must end"},
        {0}};
    return ((Scrubbing *)task->state)->wipe == WIPE_WAITS ? stages : NULL;
}

/* Gives the sum of their counts. */
static int64_t add_findings(Task *task, const char *outcome)
{
    int64_t sum = 0;
    const char *key = NULL;
    json_t *finding = NULL;
    json_object_foreach (((Scrubbing *)task->state)->report, key, finding) {
        if (!json_text_is(finding, "outcome", outcome))
            continue;
        sum += json_integer_of(finding, "count");
        task_add_row(task, "tttl", outcome, json_text_of(finding, "place"),
                     json_text_of(finding, "object"), json_integer_of(finding, "count"));
    }
    return sum;
}

static bool answer(Task *task, GError **error G_GNUC_UNUSED)
{
    int64_t erased = add_findings(task, SCRUB_ERASED);
    int64_t left = add_findings(task, SCRUB_LEFT);
    g_autofree char *summary =
        g_strdup_printf("%" PRId64 " scrubbed, %" PRId64 " left", erased, left);
    audit_kept(task->session, "SCRUB_DONE", task->operation->query_id, summary);
    return true;
}

static void end(Task *task)
{
    Scrubbing *scrubbing = task->state;
    if (task->error && error_code(task->error) != ERR_DENIED)
        audit_session(task->session, "SCRUB_FAILED", task->operation->query_id,
                      task->error->message);
    g_clear_pointer(&scrubbing->timer, event_free);
    g_clear_pointer(&scrubbing->remnants, remnants_free);
    g_clear_pointer(&scrubbing->history_written, g_async_queue_unref);
    g_clear_pointer(&scrubbing->scrub, scrub_free);
    g_clear_pointer(&scrubbing->needle, needle_free);
    json_decref(scrubbing->report);
}

static const Stage next_turn[] = {{.waits = rest, .leave = end_rest}, {0}};
static const Stage rewriting[] = {{.in_catalog = rewrite_rows}, {0}};
static const Stage batch_of_rows[] = {
    {.reads_catalog = search_rows}, {.include = rewriting, .repeats = has_found_rows}, {0}};
static const Stage batch_of_pages[] = {{.on_clerk = wipe_pages}, {.choose = rest_if_held_up}, {0}};

const StatementType scrubbing_statement = {
    .stages = (const Stage[]){{.on_thread = make_needle},
                              {.on_loop = begin},
                              {.include = next_turn, .repeats = has_more_live},
                              {.on_thread = search_spools},
                              {.on_loop = drop_spools_and_flush},
                              {.on_thread = drop_events},
                              {.on_thread = await_history},
                              {.include = batch_of_rows, .repeats = has_more_rows},
                              {.include = batch_of_pages, .repeats = has_more_pages},
                              {.on_thread = scrub_copies},
                              {.on_thread = remove_files},
                              {.on_loop = answer},
                              {0}},
    .scope = SCOPE_RECORDS,
    .admin_only = "scrub a value",
    .state_size = sizeof(Scrubbing),
    .end = end,
};

void scrubbing_note_mistake(const Session *session, const char *text)
{
    if (text && credentials_is_scrub(text))
        audit_session(session, "SCRUB_FAILED", NULL, "The statement was mistyped");
}
