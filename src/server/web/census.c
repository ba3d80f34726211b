#include "server/web/census.h"

#include "base/amounts.h"
#include "server/run/admission.h"
#include "server/run/views.h"
#include "server/web/figures.h"
#include "store/shown.h"

/* Each takes the loop a fraction of a millisecond. */
#define QUERIES_PER_SLICE 512
#define ROWS_PER_SLICE 32

const char *const live_list_names[LIST_COUNT] = {"running", "waiting", "both"};

/* What a thread may know of a live query. Its texts are the census's. */
typedef struct {
    Place place;
    Candidate candidate;
    LiveList list;
} Entry;

typedef struct {
    json_t *page; /* NULL if the list is not wanted */
    GPtrArray *shown;
    guint described;
} Listing;

typedef struct {
    Request *request;
    Criteria *criteria;
    CensusDone done;
    GovernorWalk *walk; /* NULL once it is over */
    GArray *entries;
    GStringChunk *texts;
    json_t *statements; /* keeps the entries' */
    json_t *pages;
    Listing listings[LIST_COUNT];
} Census;

static bool is_held_back(const Query *query)
{
    return query_is_slotless(query) ? !query->cores : query_is_waiting(query);
}

static const char *keep(Census *census, const char *text)
{
    return text ? g_string_chunk_insert(census->texts, text) : NULL;
}

static Place place_of(const Criteria *criteria, const Task *task, const Candidate *candidate)
{
    static const Metric metrics[FACET_USER] = {[FACET_DURATION] = METRIC_ELAPSED_MS,
                                               [FACET_CPU] = METRIC_CPU_MS,
                                               [FACET_QUEUE] = METRIC_QUEUE_MS};
    const Query *query = admission_query(task);
    Place place = {.time = task->admission->submit_time,
                   .row = g_str_hash(candidate->facets[FACET_ID])};
    if (criteria_sort_by_text(criteria))
        place.text = candidate->facets[criteria->sort];
    else if (criteria->sort != FACET_TIME)
        place.number = query->metrics[metrics[criteria->sort]];
    return place;
}

static void enter(Census *census, const Task *task, int64_t now)
{
    const Criteria *criteria = census->criteria;
    const Admission *admission = task->admission;
    Query *query = admission_query(task);
    if (!admission_is_listed(task, now) || admission->submit_time < criteria->from ||
        admission->submit_time >= criteria->to)
        return;
    query_update_times(query, now);
    json_array_append(census->statements, admission->statement);
    const char *id = keep(census, task->operation->query_id);
    const char *user = keep(census, query->identity.user);
    const char *pool = query->pool_path ? keep(census, query->pool_path) : UNMANAGED_POOL;
    const char *state = query_state_names[query->state];
    const char *fingerprint =
        query->fingerprint ? keep(census, fingerprint_format(query->fingerprint).digits) : NULL;
    Entry entry = {
        .candidate.facets = {[FACET_USER] = user,
                             [FACET_POOL] = pool,
                             [FACET_STATE] = state,
                             [FACET_FINGERPRINT] = fingerprint,
                             [FACET_ID] = id},
        .candidate.texts = {json_string_value(admission->statement), id, user, pool, state,
                            keep(census, admission->application)},
        .list = is_held_back(query) ? LIST_WAITING : LIST_RUNNING,
    };
    entry.place = place_of(criteria, task, &entry.candidate);
    g_array_append_val(census->entries, entry);
}

static void take_slice(Census *census)
{
    int64_t now = g_get_monotonic_time();
    for (int i = 0; census->walk && i < QUERIES_PER_SLICE; i++) {
        const Governed *governed = governor_walk_next(census->walk);
        if (governed)
            enter(census, governed->owner, now);
        else
            g_clear_pointer(&census->walk, governor_walk_free);
    }
}

static int in_order(const void *a, const void *b, void *criteria)
{
    pace_point();
    return criteria_compare(criteria, &(*(Entry **)a)->place, &(*(Entry **)b)->place);
}

static void choose_page(Census *census, LiveList list, const GPtrArray *matches)
{
    const Criteria *criteria = census->criteria;
    Listing *listing = &census->listings[list];
    json_int_t count = 0;
    json_int_t before = 0;
    const Entry *last = NULL;
    for (guint i = 0; i < matches->len; i++) {
        const Entry *entry = matches->pdata[i];
        if (list != LIST_BOTH && entry->list != list)
            continue;
        count++;
        if (criteria_have_passed(criteria, &entry->place))
            before++;
        else if (listing->shown->len < criteria->limit)
            g_ptr_array_add(listing->shown, (void *)(last = entry)->candidate.facets[FACET_ID]);
    }
    bool has_next = last && before + listing->shown->len < count;
    json_object_update_new(listing->page,
                           json_pack("{sI sI so?}", "count", count, "before", before, "next",
                                     has_next ? criteria_cursor(criteria, &last->place, 0) : NULL));
}

static void sift(void *data)
{
    Census *census = data;
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    for (guint i = 0; i < census->entries->len; i++) {
        Entry *entry = &g_array_index(census->entries, Entry, i);
        pace_point();
        if (criteria_match(census->criteria, &entry->candidate))
            g_ptr_array_add(matches, entry);
    }
    if (census->criteria->limit)
        g_ptr_array_sort_with_data(matches, in_order, census->criteria);
    for (LiveList list = 0; list < LIST_COUNT; list++)
        if (census->listings[list].page)
            choose_page(census, list, matches);
    json_array_clear(census->statements);
}

/* False if more rows are left. A query that has ended meanwhile is left out. */
static bool describe_slice(Census *census)
{
    int64_t now = g_get_monotonic_time();
    int room = ROWS_PER_SLICE;
    for (Listing *listing = census->listings; listing < census->listings + LIST_COUNT; listing++) {
        for (; listing->described < listing->shown->len; listing->described++) {
            if (!room--)
                return false;
            const Governed *governed = governor_find(census->request->server->governor,
                                                     listing->shown->pdata[listing->described]);
            if (!governed)
                continue;
            json_t *row = shown_shorten(views_live_row(governed->owner, now));
            amounts_screen(row, census->request->viewer->admin);
            json_object_set_new(row, "duration_ms",
                                json_integer(governed->query->metrics[METRIC_ELAPSED_MS]));
            json_array_append_new(json_object_get(listing->page, "rows"), row);
        }
    }
    return true;
}

static void census_free(Census *census)
{
    g_clear_pointer(&census->walk, governor_walk_free);
    for (LiveList list = 0; list < LIST_COUNT; list++)
        g_ptr_array_unref(census->listings[list].shown);
    criteria_free(census->criteria);
    g_array_unref(census->entries);
    g_string_chunk_free(census->texts);
    json_decref(census->statements);
    json_decref(census->pages);
    g_free(census);
}

/* Between two slices, this lets the loop turn, and waits until the user's pool may have CPU. */
static void give_way(void *census G_GNUC_UNUSED)
{
}

static void describe(void *data)
{
    Census *census = data;
    if (!describe_slice(census)) {
        request_run(census->request, give_way, describe, census);
        return;
    }
    census->done(census->request, g_steal_pointer(&census->pages));
    census_free(census);
}

static void walk(void *data)
{
    Census *census = data;
    if (request_is_abandoned(census->request)) {
        request_say(census->request, HTTP_SERVUNAVAIL, "The client has left");
        census_free(census);
        return;
    }
    take_slice(census);
    if (census->walk)
        request_run(census->request, give_way, walk, census);
    else
        request_run(census->request, sift, describe, census);
}

void census_take(Request *request, Criteria *criteria, unsigned lists, CensusDone done)
{
    Census *census = g_new(Census, 1);
    *census = (Census){
        .request = request,
        .criteria = criteria,
        .done = done,
        .walk = governor_walk_new(request->server->governor),
        .entries = g_array_new(false, false, sizeof(Entry)),
        .texts = g_string_chunk_new(4096),
        .statements = json_array(),
        .pages = json_object(),
    };
    for (LiveList list = 0; list < LIST_COUNT; list++) {
        Listing *listing = &census->listings[list];
        listing->shown = g_ptr_array_new();
        if (lists & (1U << list)) {
            listing->page = json_pack("{s[]}", "rows");
            json_object_set_new(census->pages, live_list_names[list], listing->page);
        }
    }
    walk(census);
}
