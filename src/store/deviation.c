#include "store/deviation.h"

#include <inttypes.h>

#include "store/runs.h"

#define MIN_RUNS 5
/* A run is far from its baseline at this factor from the p50, and this many milliseconds. */
#define FAR_FACTOR 2
#define FAR_MS 100
/* A part of the time is named if it has at least this fraction of the growth. */
#define PARTS_PER_GROWTH 10

typedef enum { VERDICT_UNKNOWN, VERDICT_USUAL, VERDICT_SLOWER, VERDICT_FASTER } Verdict;

static const char *const verdict_names[] = {"unknown", "usual", "slower", "faster"};

static Verdict verdict_of(const json_t *row)
{
    int64_t elapsed = json_integer_of(row, "elapsed_ms");
    int64_t p50 = json_integer_of(row, "baseline_p50_ms");
    if (json_integer_of(row, "baseline_runs") < MIN_RUNS)
        return VERDICT_UNKNOWN;
    if (elapsed >= MAX(p50 * FAR_FACTOR, p50 + FAR_MS) &&
        elapsed > json_integer_of(row, "baseline_p95_ms"))
        return VERDICT_SLOWER;
    return json_text_is(row, "state", "FINISHED") && elapsed <= MIN(p50 / FAR_FACTOR, p50 - FAR_MS)
               ? VERDICT_FASTER
               : VERDICT_USUAL;
}

static bool is_part_of_time(int measure)
{
    return measure >= FIRST_DETAIL && g_str_equal(measures[measure].unit, "ms");
}

/* The usual value of each measure that grew, as a JSON object. */
static char *usual_values(const json_t *row, const char *runs)
{
    int64_t delay = json_integer_of(row, "elapsed_ms") - json_integer_of(row, "baseline_p50_ms");
    g_autoptr(json_t) usuals = json_object();
    for (int i = MEASURE_CPU; i < measure_count; i++) {
        Series series;
        runs_read(runs, i, &series);
        int64_t usual = series_percentile(&series, 50);
        int64_t growth = runs_measure(row, i) - usual;
        if (growth >= measures[i].least_growth &&
            growth >= (is_part_of_time(i) ? delay / PARTS_PER_GROWTH : usual / 2))
            json_object_set_new(usuals, measures[i].column, json_integer(usual));
    }
    return json_dumps(usuals, JSON_COMPACT);
}

void deviation_note(json_t *row, const char *runs)
{
    Series times;
    runs_read(runs, MEASURE_ELAPSED, &times);
    json_object_set_new(row, "baseline_runs", json_integer(times.count));
    if (!times.count)
        return;
    json_object_set_new(row, "baseline_p50_ms", json_integer(series_percentile(&times, 50)));
    json_object_set_new(row, "baseline_p95_ms", json_integer(series_percentile(&times, 95)));
    if (verdict_of(row) == VERDICT_SLOWER) {
        g_autofree char *usuals = usual_values(row, runs);
        json_object_set_new(row, "baseline_growth", json_string(usuals));
    }
}

static int64_t growth_of(const json_t *entry)
{
    return json_integer_of(entry, "value") - json_integer_of(entry, "usual");
}

/* The parts of the time come first, by their growth. */
static json_t *list_growth(const json_t *row)
{
    const char *text = json_text_of(row, "baseline_growth");
    g_autoptr(json_t) usuals = text ? json_loads(text, 0, NULL) : NULL;
    json_t *list = json_array();
    size_t parts = 0;
    for (int i = MEASURE_CPU; i < measure_count; i++) {
        const Measure *measure = &measures[i];
        if (!json_object_get(usuals, measure->column))
            continue;
        json_t *entry =
            json_pack("{ss ss ss sI sI}", "name", measure->column, "label", measure->label, "unit",
                      measure->unit, "value", (json_int_t)json_integer_of(row, measure->column),
                      "usual", (json_int_t)json_integer_of(usuals, measure->column));
        size_t place = is_part_of_time(i) ? parts++ : json_array_size(list);
        while (is_part_of_time(i) && place &&
               growth_of(json_array_get(list, place - 1)) < growth_of(entry))
            place--;
        json_array_insert_new(list, place, entry);
    }
    return list;
}

static void say_amount(GString *out, const char *before, int64_t value, const char *unit)
{
    g_string_append(out, before);
    if (g_str_equal(unit, "bytes")) {
        g_autofree char *size = g_format_size_full((guint64)value, G_FORMAT_SIZE_IEC_UNITS);
        g_string_append(out, size);
    } else if (!g_str_equal(unit, "ms")) {
        g_string_append_printf(out, "%" PRId64, value);
    } else if (value < 1000) {
        g_string_append_printf(out, "%" PRId64 " ms", value);
    } else {
        g_string_append_printf(out, "%.1f s", (double)value / 1000);
    }
}

static void say_change(GString *out, const char *before, const json_t *entry, const char *verb)
{
    const char *unit = json_text_of(entry, "unit");
    g_string_append_printf(out, "%s%s %s", before, json_text_of(entry, "label"), verb);
    say_amount(out, " from ", json_integer_of(entry, "usual"), unit);
    say_amount(out, " to ", json_integer_of(entry, "value"), unit);
}

/* The part of the time that grew most, and the first amount that may be behind it. */
static void say_growth(GString *out, const json_t *grew)
{
    if (json_array_size(grew))
        say_change(out, "; ", json_array_get(grew, 0), "grew most,");
    for (size_t i = 1; i < json_array_size(grew); i++) {
        if (!json_text_is(json_array_get(grew, i), "unit", "ms")) {
            say_change(out, ", and ", json_array_get(grew, i), "went");
            return;
        }
    }
}

static char *summarize(const json_t *row, Verdict verdict, const json_t *grew)
{
    int64_t runs = json_integer_of(row, "baseline_runs");
    int64_t elapsed = json_integer_of(row, "elapsed_ms");
    int64_t p50 = json_integer_of(row, "baseline_p50_ms");
    if (verdict == VERDICT_UNKNOWN)
        return g_strdup_printf("It has no baseline yet: that takes %d earlier finished runs by its "
                               "user, and there were %" PRId64 ".",
                               MIN_RUNS, runs);
    GString *out = g_string_new(NULL);
    const char *opening = !json_object_get(row, "end_time")        ? "So far it has taken "
                          : json_text_is(row, "state", "FINISHED") ? "It took "
                                                                   : "It stopped after ";
    say_amount(out, opening, elapsed, "ms");
    if (verdict == VERDICT_SLOWER)
        g_string_append_printf(out, ", %.1f times", (double)elapsed / (double)MAX(p50, 1));
    else
        g_string_append(out, verdict == VERDICT_FASTER ? ", far below" : ", against");
    say_amount(out, " its usual ", p50, "ms");
    g_string_append_printf(out, " over %" PRId64 " runs", runs);
    say_growth(out, grew);
    return g_string_free(g_string_append_c(out, '.'), FALSE);
}

json_t *deviation_section(const json_t *row)
{
    Verdict verdict = verdict_of(row);
    bool has_runs = json_integer_of(row, "baseline_runs") > 0;
    json_t *grew = list_growth(row);
    g_autofree char *summary = summarize(row, verdict, grew);
    return json_pack("{ss sI ss sI sO* sO* so ss}", "fingerprint", json_text_of(row, "fingerprint"),
                     "runs", (json_int_t)json_integer_of(row, "baseline_runs"), "verdict",
                     verdict_names[verdict], "elapsed_ms",
                     (json_int_t)json_integer_of(row, "elapsed_ms"), "p50_ms",
                     has_runs ? json_object_get(row, "baseline_p50_ms") : NULL, "p95_ms",
                     has_runs ? json_object_get(row, "baseline_p95_ms") : NULL, "grew", grew,
                     "summary", summary);
}
