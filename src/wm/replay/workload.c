#include "wm/replay/workload.h"

#include <math.h>
#include <stdlib.h>

#include "base/json.h"

/* After a longer pause, a query is taken to be sent by the clock and not by the last one's end. */
#define MAX_PAUSE_US (10 * G_TIME_SPAN_SECOND)
/* Copies of a session are shifted by up to this, or each query would collide with its twin. */
#define MAX_SHIFT_US G_TIME_SPAN_MINUTE
#define SHIFT_OF_SPAN 0.1
/* Run times have long tails, so a query that was stopped had typically done about half. */
#define UNFINISHED_FACTOR 2
#define FNV_BASIS UINT64_C(14695981039346656037)
#define FNV_PRIME UINT64_C(1099511628211)

typedef enum {
    PACE_FREE,  /* its queries overlap, so it waits for none of them */
    PACE_TIMER, /* one at a time, by the clock */
    PACE_CHAIN, /* one at a time, each after a pause from the end of the last */
} Pace;

static void identity_free(void *identity)
{
    identity_clear(identity);
    g_free(identity);
}

Workload *workload_new(void)
{
    Workload *workload = g_new(Workload, 1);
    *workload = (Workload){
        .recorded = g_array_new(FALSE, FALSE, sizeof(Recorded)),
        .arrivals = g_array_new(FALSE, FALSE, sizeof(Arrival)),
        .identities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, identity_free),
    };
    return workload;
}

void workload_free(Workload *workload)
{
    g_array_unref(workload->recorded);
    g_array_unref(workload->arrivals);
    g_hash_table_unref(workload->identities);
    g_free(workload);
}

bool workload_goes_on(const Workload *workload)
{
    return !workload->goes_on || workload->goes_on();
}

typedef struct {
    const Workload *workload;
    GCompareFunc compare;
} Sorting;

static int ask_and_compare(const void *a, const void *b, void *data)
{
    const Sorting *sorting = data;
    return workload_goes_on(sorting->workload) ? sorting->compare(a, b) : 0;
}

void workload_sort(const Workload *workload, GArray *array, GCompareFunc compare)
{
    g_array_sort_with_data(array, ask_and_compare, &(Sorting){workload, compare});
}

const Identity *workload_identity(Workload *workload, const char *user, const char *groups,
                                  const char *application, const char *requested_pool)
{
    /* The separator is a byte that UTF-8 never has. */
    g_autofree char *key =
        g_strjoin("\xff", user, groups ? groups : "", application ? application : "",
                  requested_pool ? requested_pool : "", NULL);
    Identity *identity = g_hash_table_lookup(workload->identities, key);
    if (identity)
        return identity;
    g_autoptr(json_t) list = groups ? json_loads(groups, 0, NULL) : NULL;
    g_autofree const char **names = g_new0(const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        names[i] = json_string_value(json_array_get(list, i));
    identity = g_new(Identity, 1);
    identity_init(identity, user, (char *const *)names, application, requested_pool);
    g_hash_table_insert(workload->identities, g_steal_pointer(&key), identity);
    return identity;
}

uint64_t workload_statement_key(const char *text)
{
    uint64_t key = FNV_BASIS;
    for (; *text; text++)
        if (!g_ascii_isdigit(*text))
            key = (key ^ (guchar)*text) * FNV_PRIME;
    return key;
}

static Recorded *recorded_at(const Workload *workload, guint index)
{
    return &g_array_index(workload->recorded, Recorded, index);
}

static void extrapolate(Needs *needs)
{
    needs->cpu_us *= UNFINISHED_FACTOR;
    needs->busy_us *= UNFINISHED_FACTOR;
    needs->stall_us *= UNFINISHED_FACTOR;
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        needs->metrics[metric] *= metric == METRIC_PEAK_MEMORY ? 1 : UNFINISHED_FACTOR;
}

/* `twin` ran the same statement to its end, and `neighbour` had the same sender. */
static void estimate(Needs *needs, const Recorded *twin, const Recorded *neighbour)
{
    int64_t memory = needs->metrics[METRIC_PEAK_MEMORY];
    if (twin && twin->needs.cpu_us >= needs->cpu_us)
        *needs = twin->needs;
    else if (neighbour && !needs->is_slotless && !needs->cpu_us && !needs->stall_us)
        *needs = neighbour->needs;
    else
        extrapolate(needs);
    needs->metrics[METRIC_PEAK_MEMORY] = MAX(needs->metrics[METRIC_PEAK_MEMORY], memory);
}

/* Models are the latest before a query or, thanks to the first pass, the last of all. */
static void estimate_unfinished(Workload *workload)
{
    g_autoptr(GHashTable) by_statement = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) by_sender = g_hash_table_new(NULL, NULL);
    for (int pass = 0; pass < 2; pass++) {
        for (guint i = 0; i < workload->recorded->len && workload_goes_on(workload); i++) {
            Recorded *query = recorded_at(workload, i);
            if (query->outcome.ending == ENDING_FINISHED) {
                g_hash_table_insert(by_statement, &query->statement, query);
                if (!query->needs.is_slotless)
                    g_hash_table_insert(by_sender, (void *)query->identity, query);
            } else if (pass && query->outcome.ending != ENDING_FAILED) {
                estimate(&query->needs, g_hash_table_lookup(by_statement, &query->statement),
                         g_hash_table_lookup(by_sender, query->identity));
                workload->estimated++;
            }
        }
    }
}

static int by_session_and_time(const void *a, const void *b)
{
    const Recorded *left = a;
    const Recorded *right = b;
    if (left->session != right->session)
        return left->session < right->session ? -1 : 1;
    return (left->submitted_at > right->submitted_at) - (left->submitted_at < right->submitted_at);
}

static int64_t interval_before(const Recorded *query)
{
    return query->submitted_at - query[-1].submitted_at;
}

static int64_t pause_before(const Recorded *query)
{
    return interval_before(query) - query[-1].outcome.latency_us;
}

/* A timer keeps the intervals between its queries much steadier than the pauses between them. */
static Pace pace_of(const Recorded *queries, guint count)
{
    int64_t interval_jitter = 0;
    int64_t pause_jitter = 0;
    for (guint i = 1; i < count; i++) {
        if (queries->session == UNSET || pause_before(&queries[i]) < 0)
            return PACE_FREE;
        if (i > 1) {
            interval_jitter +=
                llabs(interval_before(&queries[i]) - interval_before(&queries[i - 1]));
            pause_jitter += llabs(pause_before(&queries[i]) - pause_before(&queries[i - 1]));
        }
    }
    return 2 * interval_jitter < pause_jitter ? PACE_TIMER : PACE_CHAIN;
}

/* One copy of the recorded queries, of which `wanted` of the `left` are still to be chosen. */
typedef struct {
    GRand *random;
    guint wanted;
    guint left;
    double max_shift_us;
} Copy;

static void add_session(Workload *workload, const Recorded *queries, guint count, Copy *copy)
{
    Pace pace = pace_of(queries, count);
    int64_t shift = (int64_t)(g_rand_double(copy->random) * copy->max_shift_us);
    const Recorded *last = NULL;
    for (const Recorded *query = queries; query < queries + count && workload_goes_on(workload);
         query++) {
        if (g_rand_double(copy->random) * copy->left-- >= copy->wanted)
            continue;
        copy->wanted--;
        Arrival arrival = {query, query->submitted_at + shift, last && pace != PACE_FREE, 0};
        if (last && last + 1 == query && pace == PACE_CHAIN &&
            pause_before(query) <= MAX_PAUSE_US) {
            arrival.earliest = 0;
            arrival.pause_us = pause_before(query);
        }
        g_array_append_val(workload->arrivals, arrival);
        last = query;
    }
}

static void add_copy(Workload *workload, Copy *copy)
{
    for (guint first = 0, end = 0; first < workload->recorded->len; first = end) {
        while (end < workload->recorded->len &&
               recorded_at(workload, end)->session == recorded_at(workload, first)->session)
            end++;
        add_session(workload, recorded_at(workload, first), end - first, copy);
    }
}

static int64_t span_us(const Workload *workload)
{
    int64_t first = NEVER;
    int64_t last = 0;
    for (guint i = 0; i < workload->recorded->len; i++) {
        first = MIN(first, recorded_at(workload, i)->submitted_at);
        last = MAX(last, recorded_at(workload, i)->submitted_at);
    }
    return MAX(last - first, 0);
}

void workload_prepare(Workload *workload, double load)
{
    estimate_unfinished(workload);
    workload_sort(workload, workload->recorded, by_session_and_time);
    guint count = workload->recorded->len;
    guint total = (guint)lround(count * load);
    double max_shift_us = fmin((double)span_us(workload) * SHIFT_OF_SPAN, MAX_SHIFT_US);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint made = 0; made < total; made += count) {
        Copy copy = {random, MIN(total - made, count), count, made ? max_shift_us : 0};
        add_copy(workload, &copy);
    }
}
