#include "exec/worker/scan/shared/draw.h"

#include "base/text.h"

Draw draw_new(ScanSample sample)
{
    return (Draw){sample, g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free), 1};
}

void draw_clear(Draw *draw)
{
    g_hash_table_unref(draw->files);
}

bool draw_goes_by_size(const Draw *draw)
{
    return draw->sample.kind != SAMPLE_NONE && draw->sample.kind != SAMPLE_ROWS;
}

void draw_offer(Draw *draw, const char *path, int64_t bytes)
{
    g_hash_table_insert(draw->files, (char *)path, g_memdup2(&bytes, sizeof bytes));
}

static double size_of(const Draw *draw, const char *path)
{
    return (double)*(int64_t *)g_hash_table_lookup(draw->files, path);
}

static GPtrArray *shuffled_paths(const Draw *draw)
{
    GPtrArray *paths = text_sorted_keys(draw->files);
    uint64_t seed = draw->sample.seed < 0 ? g_random_int() : (uint64_t)draw->sample.seed;
    g_autoptr(GRand) dice = g_rand_new_with_seed((guint32)(seed ^ seed >> 32));
    for (guint left = paths->len; left > 1; left--) {
        gint32 drawn = g_rand_int_range(dice, 0, (gint32)left);
        void *path = paths->pdata[drawn];
        paths->pdata[drawn] = paths->pdata[left - 1];
        paths->pdata[left - 1] = path;
    }
    return paths;
}

void draw_choose(Draw *draw)
{
    g_autoptr(GPtrArray) paths = shuffled_paths(draw);
    double total = 0, chosen = 0;
    for (guint i = 0; i < paths->len; i++)
        total += size_of(draw, paths->pdata[i]);
    double wanted = (double)draw->sample.amount;
    if (draw->sample.kind != SAMPLE_BYTES)
        wanted = total * (wanted / SAMPLE_WHOLE);
    for (guint i = 0; i < paths->len; i++) {
        if (chosen < wanted)
            chosen += size_of(draw, paths->pdata[i]);
        else
            g_hash_table_remove(draw->files, paths->pdata[i]);
    }
    if (draw->sample.kind != SAMPLE_FILES && chosen > wanted)
        draw->part = wanted / chosen;
}

bool draw_has(const Draw *draw, const char *path)
{
    return !draw_goes_by_size(draw) || g_hash_table_contains(draw->files, path);
}

char *draw_rows(const Draw *draw, char *relation)
{
    if (!relation || (draw->sample.kind != SAMPLE_ROWS && draw->part == 1))
        return relation;
    g_autofree char *rows = relation;
    if (draw->sample.kind == SAMPLE_ROWS)
        return g_strdup_printf("SELECT * FROM (%s) LIMIT %" G_GINT64_FORMAT, rows,
                               draw->sample.amount);
    /* Evenly spaced rows, from the first on. */
    int64_t step = MAX(1, (int64_t)(draw->part * SAMPLE_WHOLE + 0.5));
    return g_strdup_printf("SELECT * FROM (%s) QUALIFY (row_number() OVER () - 1) %% %d * "
                           "%" G_GINT64_FORMAT " %% %d < %" G_GINT64_FORMAT,
                           rows, SAMPLE_WHOLE, step, SAMPLE_WHOLE, step);
}
