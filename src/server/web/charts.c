#include "server/web/charts.h"

#include <math.h>

#include "base/text.h"
#include "server/web/parameters.h"
#include "server/web/web.h"

#define USUAL_RANGE_US (360 * MINUTE_US)
#define MAX_FINE_STEPS 720
#define MAX_CHARTED_POOLS 12
#define STEPS_PER_TRANSACTION 16

typedef struct {
    const char *path;
    int64_t cpu_us;    /* over all steps */
    PoolSample sample; /* of the step in hand */
    json_t *series;    /* NULL unless it is charted */
} Line;

typedef struct {
    int64_t from, to;
    char *only; /* a path, or NULL */
    const Tier *tier;
    Unstored unstored;

    Store *store;
    GArray *spells;
    guint next_spell;  /* the first that may reach into the step in hand */
    Spell in_force;    /* the last in that step */
    GHashTable *lines; /* path -> Line */
    GPtrArray *charted;
    Line *rest; /* or NULL */
} Chart;

static void visit_step(Chart *chart, int64_t start, SampleVisitor visit)
{
    if (start / chart->tier->step_us % STEPS_PER_TRANSACTION == 0)
        store_renew(chart->store);
    series_visit(chart->store, chart->tier, start, visit, chart);
    int64_t minute = chart->unstored.minute;
    if (minute < start || minute >= start + chart->tier->step_us)
        return;
    GHashTableIter each;
    void *path = NULL;
    void *sample = NULL;
    g_hash_table_iter_init(&each, chart->unstored.samples);
    while (g_hash_table_iter_next(&each, &path, &sample))
        visit(chart, path, sample);
}

static Line *line_of(Chart *chart, const char *path)
{
    Line *line = g_hash_table_lookup(chart->lines, path);
    if (!line) {
        line = g_new0(Line, 1);
        line->path = g_strdup(path);
        g_hash_table_insert(chart->lines, (char *)line->path, line);
    }
    return line;
}

static void weigh(void *chart, const char *path, const PoolSample *sample)
{
    line_of(chart, path)->cpu_us += sample->cpu_us;
}

static int busiest_first(const void *a, const void *b)
{
    const Line *left = *(Line **)a;
    const Line *right = *(Line **)b;
    return (left->cpu_us < right->cpu_us) - (left->cpu_us > right->cpu_us);
}

/* Returns the paths of all the pools that have a sample. */
static json_t *choose_lines(Chart *chart)
{
    for (int64_t start = chart->from; start < chart->to; start += chart->tier->step_us)
        visit_step(chart, start, weigh);
    json_t *names = json_array();
    g_autoptr(GPtrArray) paths = text_sorted_keys(chart->lines);
    for (guint i = 0; i < paths->len; i++) {
        json_array_append_new(names, json_string(paths->pdata[i]));
        if (!chart->only && !g_str_equal(paths->pdata[i], OTHER_POOLS))
            g_ptr_array_add(chart->charted, line_of(chart, paths->pdata[i]));
    }
    g_ptr_array_sort(chart->charted, busiest_first);
    g_ptr_array_set_size(chart->charted, (int)MIN(chart->charted->len, MAX_CHARTED_POOLS));
    if (chart->only)
        g_ptr_array_add(chart->charted, line_of(chart, chart->only));
    else if (chart->charted->len < paths->len)
        g_ptr_array_add(chart->charted, chart->rest = line_of(chart, OTHER_POOLS));
    return names;
}

static void add_sample(void *data, const char *path, const PoolSample *sample)
{
    Chart *chart = data;
    Line *line = line_of(chart, path);
    if (line->series || chart->rest)
        sample_add(line->series ? &line->sample : &chart->rest->sample, sample);
}

/* Returns for how long the server ran in the step, and finds the spell in force. */
static int64_t enter_step(Chart *chart, int64_t start)
{
    int64_t end = start + chart->tier->step_us;
    int64_t up_us = 0;
    const Spell *last = NULL;
    for (guint i = chart->next_spell; i < chart->spells->len; i++) {
        const Spell *spell = &g_array_index(chart->spells, Spell, i);
        if (spell->start >= end)
            break;
        up_us += MAX(MIN(spell->end, end) - MAX(spell->start, start), 0);
        chart->next_spell = i;
        last = spell;
    }
    if (last && last->start != chart->in_force.start) {
        json_decref(chart->in_force.pools);
        chart->in_force = *last;
        chart->in_force.pools = series_spell_pools(chart->store, last);
    }
    return up_us;
}

/* To a thousandth. A negative number is none. */
static json_t *figure(double value)
{
    if (value < 0)
        return json_null();
    return value == floor(value) ? json_integer((json_int_t)value)
                                 : json_real(round(value * 1000) / 1000);
}

static double setting_at(const json_t *settings, size_t index)
{
    const json_t *value = json_array_get(settings, index);
    return json_is_number(value) ? json_number_value(value) : -1;
}

static void add_point(const Chart *chart, Line *line, int64_t up_us)
{
    const PoolSample *sample = &line->sample;
    const json_t *settings = json_object_get(chart->in_force.pools, line->path);
    double ms = (double)MAX(up_us, 1) / 1000;
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {"cores", (double)sample->cpu_us / 1000 / ms},
        {"running", MIN((double)sample->running_ms / ms, (double)sample->peak_running)},
        {"queued", MIN((double)sample->queued_ms / ms, (double)sample->peak_queued)},
        {"peak_running", (double)sample->peak_running},
        {"peak_queued", (double)sample->peak_queued},
        {"ended", (double)sample->ended},
        {"wait_ms", sample->ended ? (double)sample->wait_ms / (double)sample->ended : -1},
        {"max_wait_ms", sample->ended ? (double)sample->max_wait_ms : -1},
        {"p95_ms", sample_p95_ms(sample)},
        {"share", setting_at(settings, 0)},
        {"cap", setting_at(settings, 1)},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++) {
        json_t *values = json_object_get(line->series, figures[i].name);
        if (!values)
            json_object_set_new(line->series, figures[i].name, values = json_array());
        json_array_append_new(values, figure(up_us ? figures[i].value : -1));
    }
    line->sample = (PoolSample){0};
}

static json_t *list_points(Chart *chart)
{
    json_t *times = json_array();
    json_t *cores = json_array();
    json_t *pools = json_array();
    for (guint i = 0; i < chart->charted->len; i++) {
        Line *line = chart->charted->pdata[i];
        json_array_append_new(pools, line->series = json_pack("{ss}", "path", line->path));
    }
    for (int64_t start = chart->from; start < chart->to; start += chart->tier->step_us) {
        int64_t up_us = enter_step(chart, start);
        visit_step(chart, start, add_sample);
        json_array_append_new(times, json_integer(start));
        json_array_append_new(cores, figure(up_us ? (double)chart->in_force.cores : -1));
        for (guint i = 0; i < chart->charted->len; i++)
            add_point(chart, chart->charted->pdata[i], up_us);
    }
    return json_pack("{so so so}", "times", times, "cores", cores, "pools", pools);
}

static void read_spells(Chart *chart)
{
    const Spell *present = &chart->unstored.spell;
    chart->spells = series_spells(chart->store, chart->from, MIN(chart->to, present->start));
    g_array_append_vals(chart->spells, present, 1);
}

/* One that lasts past the range ends with it, as the spell after it is not known. */
static json_t *list_gaps(const Chart *chart)
{
    json_t *gaps = json_array();
    for (guint i = 1; i < chart->spells->len; i++) {
        int64_t from = MAX(g_array_index(chart->spells, Spell, i - 1).end, chart->from);
        int64_t to = MIN(g_array_index(chart->spells, Spell, i).start, chart->to);
        if (from < to)
            json_array_append_new(
                gaps, json_pack("{sI sI}", "from", (json_int_t)from, "to", (json_int_t)to));
    }
    return gaps;
}

static json_t *read_chart(void *data, Store *store)
{
    Chart *chart = data;
    chart->store = store;
    chart->lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    chart->charted = g_ptr_array_new();
    read_spells(chart);
    json_t *document = json_pack(
        "{sI sI sI so so so}", "from", (json_int_t)chart->from, "to", (json_int_t)chart->to,
        "step_ms", (json_int_t)chart->tier->step_us / 1000, "gaps", list_gaps(chart), "switches",
        series_switches(store, chart->from, chart->to), "paths", choose_lines(chart));
    json_object_update_new(document, list_points(chart));
    json_decref(chart->in_force.pools);
    g_array_unref(chart->spells);
    g_ptr_array_unref(chart->charted);
    g_hash_table_unref(chart->lines);
    return document;
}

static void chart_free(void *data)
{
    Chart *chart = data;
    unstored_clear(&chart->unstored);
    g_free(chart->only);
    g_free(chart);
}

/* Takes the finest steps that are kept and are not too many, and widens the range to whole ones. */
static void fit_range(Chart *chart, int64_t now)
{
    const Tier *tier = tiers;
    chart->to = MIN(chart->to, now);
    while (tier < tiers + TIER_COUNT - 1 &&
           (chart->from < now - tier->kept_us ||
            chart->to - chart->from > MAX_FINE_STEPS * tier->step_us))
        tier++;
    chart->tier = tier;
    chart->from = MIN(MAX(chart->from, now - tier->kept_us), chart->to);
    chart->from -= chart->from % tier->step_us;
    chart->to += (tier->step_us - chart->to % tier->step_us) % tier->step_us;
}

void charts_serve(Request *request)
{
    Chart *chart = g_new(Chart, 1);
    *chart = (Chart){.unstored = chronicle_unstored(request->server->web->chronicle)};
    int64_t now = chart->unstored.spell.end;
    Parameters parameters;
    parameters_begin(&parameters, request);
    chart->to = parameters_number(&parameters, "to", 0, INT64_MAX, now);
    chart->from = parameters_number(&parameters, "from", 0, chart->to,
                                    MAX(MIN(chart->to, now) - USUAL_RANGE_US, 0));
    chart->only = parameters_text(&parameters, "pool");
    fit_range(chart, now);
    if (parameters_end(&parameters))
        request_read_json(request, read_chart, chart, chart_free);
    else
        chart_free(chart);
}
