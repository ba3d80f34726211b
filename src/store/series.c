#include "store/series.h"

#define DAY_US (1440 * MINUTE_US)
#define EXPIRED_AT_ONCE INT64_C(2000)
#define MAX_SWITCHES INT64_C(1000)
#define SELECT_SAMPLES                                                                             \
    "SELECT pool_path, cpu_us, running_ms, queued_ms, peak_running, peak_queued, ended, wait_ms, " \
    "max_wait_ms, durations FROM pool_samples WHERE step_us = ? AND start_time = ?"

const Tier tiers[TIER_COUNT] = {
    {MINUTE_US, 2 * DAY_US},
    {5 * MINUTE_US, 8 * DAY_US},
    {60 * MINUTE_US, 90 * DAY_US},
};

static PoolSample read_sample(Rows *rows)
{
    PoolSample sample = {
        .cpu_us = store_integer(rows, 1),
        .running_ms = store_integer(rows, 2),
        .queued_ms = store_integer(rows, 3),
        .peak_running = store_integer(rows, 4),
        .peak_queued = store_integer(rows, 5),
        .ended = store_integer(rows, 6),
        .wait_ms = store_integer(rows, 7),
        .max_wait_ms = store_integer(rows, 8),
    };
    sample_decode_durations(&sample, store_text(rows, 9));
    return sample;
}

void series_add(Store *store, int64_t time, const char *path, const PoolSample *sample)
{
    for (const Tier *tier = tiers; tier < tiers + TIER_COUNT; tier++) {
        int64_t start = time - time % tier->step_us;
        Rows *rows = store_query(store, SELECT_SAMPLES " AND pool_path = ?", "iit", tier->step_us,
                                 start, path);
        PoolSample sum = store_next(store, rows) ? read_sample(rows) : (PoolSample){0};
        sample_add(&sum, sample);
        g_autofree char *durations = sample_encode_durations(&sum);
        store_run(store, "REPLACE INTO pool_samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  "iitiiiiiiiit", tier->step_us, start, path, sum.cpu_us, sum.running_ms,
                  sum.queued_ms, sum.peak_running, sum.peak_queued, sum.ended, sum.wait_ms,
                  sum.max_wait_ms, durations);
    }
}

void series_keep_spell(Store *store, const Spell *spell)
{
    store_run(store,
              "INSERT INTO server_spells VALUES (?, ?, ?, ?) "
              "ON CONFLICT (start_time) DO UPDATE SET end_time = excluded.end_time",
              "iiij", spell->start, spell->end, spell->cores, spell->pools);
}

void series_expire(Store *store, int64_t now)
{
    for (const Tier *tier = tiers; tier < tiers + TIER_COUNT; tier++)
        store_run(store,
                  "DELETE FROM pool_samples WHERE step_us = ?1 AND start_time IN ("
                  "SELECT start_time FROM pool_samples WHERE step_us = ?1 AND start_time < ?2 "
                  "ORDER BY start_time LIMIT ?3)",
                  "iii", tier->step_us, now - tier->kept_us - tier->step_us, EXPIRED_AT_ONCE);
    store_run(store, "DELETE FROM server_spells WHERE start_time < ?1 AND end_time < ?1", "i",
              now - tiers[TIER_COUNT - 1].kept_us);
}

void series_visit(Store *store, const Tier *tier, int64_t start, SampleVisitor visit, void *data)
{
    Rows *rows = store_query(store, SELECT_SAMPLES, "ii", tier->step_us, start);
    while (store_next(store, rows)) {
        PoolSample sample = read_sample(rows);
        visit(data, store_text(rows, 0), &sample);
    }
}

GArray *series_spells(Store *store, int64_t from, int64_t to)
{
    GArray *spells = g_array_new(false, false, sizeof(Spell));
    Rows *rows =
        store_query(store,
                    "SELECT start_time, end_time, cores FROM server_spells "
                    "WHERE start_time < ?2 AND start_time >= coalesce(("
                    "SELECT max(start_time) FROM server_spells WHERE start_time < ?1), ?1) "
                    "ORDER BY start_time",
                    "ii", from, to);
    while (store_next(store, rows)) {
        Spell spell = {store_integer(rows, 0), store_integer(rows, 1),
                       .cores = store_integer(rows, 2)};
        g_array_append_val(spells, spell);
    }
    return spells;
}

json_t *series_spell_pools(Store *store, const Spell *spell)
{
    Rows *rows = store_query(store, "SELECT pools FROM server_spells WHERE start_time = ?", "i",
                             spell->start);
    return store_next(store, rows) ? store_object(store, rows, 0, "server_spells") : json_object();
}

json_t *series_switches(Store *store, int64_t from, int64_t to)
{
    json_t *switches = json_array();
    Rows *rows = store_query(store,
                             "SELECT activation_time AS time, version, plan, schedule "
                             "FROM plan_versions WHERE activation_time >= ? AND "
                             "activation_time < ? ORDER BY version DESC LIMIT ?",
                             "iii", from, to, MAX_SWITCHES);
    while (store_next(store, rows))
        json_array_insert_new(switches, 0, store_row(rows));
    return switches;
}
