#include "wm/replay/figures.h"

#include <math.h>

/* Without it, 95% of 20 could round up to the 20th. */
#define RANK_TOLERANCE 1e-9

static Figures *figures_new(const char *path)
{
    Figures *figures = g_new(Figures, 1);
    *figures = (Figures){
        .path = path,
        .latencies = g_array_new(FALSE, FALSE, sizeof(int64_t)),
        .waits = g_array_new(FALSE, FALSE, sizeof(int64_t)),
    };
    return figures;
}

static void figures_free(void *data)
{
    Figures *figures = data;
    g_array_unref(figures->latencies);
    g_array_unref(figures->waits);
    g_free(figures);
}

static void count_in(Figures *figures, const Outcome *outcome)
{
    figures->queries++;
    figures->moves += outcome->moves;
    figures->kills += outcome->ending == ENDING_KILLED;
    figures->rejections += outcome->ending == ENDING_REJECTED;
    if (outcome->ending == ENDING_FINISHED) {
        g_array_append_val(figures->latencies, outcome->latency_us);
        g_array_append_val(figures->waits, outcome->queue_us);
    }
}

static int ascending(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

GPtrArray *figures_by_pool(const Workload *workload, const Plan *plan, const Outcome *outcomes)
{
    GPtrArray *all = g_ptr_array_new_with_free_func(figures_free);
    g_autoptr(GHashTable) by_path = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) pools = plan_sorted(plan->pools);
    for (guint i = 0; i < pools->len; i++) {
        char *path = ((Pool *)pools->pdata[i])->path;
        g_ptr_array_add(all, figures_new(path));
        g_hash_table_insert(by_path, path, all->pdata[i]);
    }
    Figures *unmanaged = figures_new(NULL);
    g_ptr_array_add(all, unmanaged);

    guint count = (outcomes ? workload->arrivals : workload->recorded)->len;
    for (guint i = 0; i < count && workload_goes_on(workload); i++) {
        const Recorded *recorded = outcomes ? g_array_index(workload->arrivals, Arrival, i).recorded
                                            : &g_array_index(workload->recorded, Recorded, i);
        Route route;
        route_query(plan, recorded->identity, &route);
        count_in(route.pool ? g_hash_table_lookup(by_path, route.pool) : unmanaged,
                 outcomes ? &outcomes[i] : &recorded->outcome);
    }
    for (guint i = 0; i < all->len; i++) {
        workload_sort(workload, ((Figures *)all->pdata[i])->latencies, ascending);
        workload_sort(workload, ((Figures *)all->pdata[i])->waits, ascending);
    }
    return all;
}

const Figures *figures_of(const GPtrArray *all, const char *path)
{
    guint index = 0;
    while (g_strcmp0(((const Figures *)all->pdata[index])->path, path) != 0)
        index++;
    return all->pdata[index];
}

int64_t figures_percentile_us(const GArray *times, double percent)
{
    if (!times->len)
        return UNSET;
    guint rank = (guint)ceil(times->len * percent / 100 - RANK_TOLERANCE);
    return g_array_index(times, int64_t, MAX(rank, 1) - 1);
}

char *figures_format_time(int64_t time_us)
{
    if (time_us == UNSET)
        return g_strdup("none");
    if (time_us < 10 * G_TIME_SPAN_SECOND)
        return g_strdup_printf("%.0f ms", (double)time_us / G_TIME_SPAN_MILLISECOND);
    return g_strdup_printf("%.1f s", (double)time_us / G_TIME_SPAN_SECOND);
}
