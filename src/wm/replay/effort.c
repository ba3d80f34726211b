#include "wm/replay/effort.h"

#include <math.h>

/* Less CPU time than this is rounding. */
#define DUST_US 0.01
/* Centuries, and still far from overflow. */
#define MAX_WAIT_US 1e16

void effort_init(Effort *effort, const Needs *needs, int cores, int64_t earlier_cpu_us)
{
    double cpu = (double)needs->cpu_us;
    double busy = fmax(fmin((double)needs->busy_us, cpu), 1);
    double width = fmax(fmax(needs->threads, ceil(cpu / busy)), 1);
    if (needs->machine_cores > 0)
        width = fmin(width, needs->machine_cores);
    /* Amdahl's law: busy = serial + (cpu - serial) / width. */
    double serial = width > 1 ? (width * busy - cpu) / (width - 1) : cpu;
    /* One that filled the recorded machine is taken to fill a larger one. */
    bool filled = width == needs->machine_cores;
    *effort = (Effort){
        .needs = needs,
        .earlier_cpu_us = earlier_cpu_us,
        .stall_left_us = (double)(needs->stall_us + MAX(needs->busy_us - needs->cpu_us, 0)),
        .serial_us = CLAMP(serial, 0, cpu),
        .width = filled ? cores : (int)fmin(width, cores),
    };
}

static bool is_serial(const Effort *effort)
{
    return effort->cpu_us < effort->serial_us - DUST_US;
}

int effort_demand(const Effort *effort)
{
    if (effort->stall_left_us > 0)
        return 0;
    return is_serial(effort) ? 1 : effort->width;
}

double effort_bytes_per_cpu_us(const Effort *effort, IoDirection direction)
{
    return (double)effort->needs->metrics[metric_of_io(direction)] /
           (double)MAX(effort->needs->cpu_us, 1);
}

static bool has_used_its_cpu(const Effort *effort)
{
    return effort->cpu_us >= (double)effort->needs->cpu_us - DUST_US;
}

bool effort_is_done(const Effort *effort)
{
    return effort->stall_left_us <= 0 && has_used_its_cpu(effort);
}

static double phase_end(const Effort *effort)
{
    return is_serial(effort) ? effort->serial_us : (double)effort->needs->cpu_us;
}

void effort_advance(Effort *effort, Query *query, double cores, int64_t time_us, int64_t now)
{
    if (effort->stall_left_us > 0)
        effort->stall_left_us -= (double)time_us;
    else if (cores > 0)
        effort->cpu_us = fmin(effort->cpu_us + cores * (double)time_us, phase_end(effort));
    else if (!effort_is_done(effort))
        return;

    double progress = has_used_its_cpu(effort) ? 1 : effort->cpu_us / (double)effort->needs->cpu_us;
    Sample sample = {.cpu_us = effort->earlier_cpu_us + (int64_t)(effort->cpu_us + DUST_US),
                     .demand = -1};
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        sample.metrics[metric] = (int64_t)((double)effort->needs->metrics[metric] * progress);
    /* The throttle holds the rates. The scheduler would take the bytes of a leap for a debt. */
    sample.metrics[METRIC_IO_READ] = sample.metrics[METRIC_IO_WRITTEN] = 0;
    sample.metrics[METRIC_HAS_STORES] = effort->needs->metrics[METRIC_HAS_STORES];
    sample.memory_bytes = sample.metrics[METRIC_PEAK_MEMORY];
    scheduler_sample(query, &sample, now);
}

static int64_t after(int64_t now, double wait_us)
{
    return wait_us < MAX_WAIT_US ? now + MAX((int64_t)ceil(wait_us), 1) : NEVER;
}

/* The CPU time at which a counter reaches `value`. */
static double cpu_at(const Effort *effort, Metric metric, double value)
{
    if (metric == METRIC_CPU_MS)
        return value * 1000 - (double)effort->earlier_cpu_us;
    double total = (double)effort->needs->metrics[metric];
    return value <= total ? (double)effort->needs->cpu_us * value / total + DUST_US : INFINITY;
}

static void look_for(Effort *effort, const Query *query, const Term *term, int64_t now)
{
    Metric metric = metric_in_force(term->counter->metric, effort->needs->metrics);
    if (metric == METRIC_NONE || metric == METRIC_QUEUE_MS || query->metrics[metric] > term->limit)
        return;
    /* A comparison can change as the counter reaches its limit, and as it passes it. */
    double value = (double)query->metrics[metric];
    double next =
        (double)term->limit + (term->kind == TERM_GREATER || value == (double)term->limit);
    if (metric == METRIC_ELAPSED_MS || metric == METRIC_EXECUTION_MS)
        effort->look_at = MIN(effort->look_at, after(now, (next - value) * 1000));
    else
        effort->look_cpu_us = fmin(effort->look_cpu_us, cpu_at(effort, metric, next));
}

static void plan_next_look(Effort *effort, const Query *query, int64_t now)
{
    effort->moves_at_look = query->moves;
    effort->look_at = NEVER;
    effort->look_cpu_us = query->memory_limit == UNSET
                              ? INFINITY
                              : cpu_at(effort, METRIC_PEAK_MEMORY, (double)query->memory_limit + 1);
    for (guint i = 0; !query_is_slotless(query) && i < query->triggers->len; i++) {
        const Condition *terms = ((const Trigger *)query->triggers->pdata[i])->condition;
        for (guint k = 0; k < terms->len; k++)
            if (g_array_index(terms, Term, k).counter)
                look_for(effort, query, &g_array_index(terms, Term, k), now);
    }
}

int64_t effort_next_event(Effort *effort, const Query *query, double cores, int64_t now)
{
    if (effort_is_done(effort))
        return now;
    if (now >= effort->look_at || effort->cpu_us >= effort->look_cpu_us ||
        query->moves != effort->moves_at_look)
        plan_next_look(effort, query, now);
    double wait_us = INFINITY;
    if (effort->stall_left_us > 0)
        wait_us = effort->stall_left_us;
    else if (cores > 0)
        wait_us = (fmin(phase_end(effort), effort->look_cpu_us) - effort->cpu_us) / cores;
    int64_t at = after(now, wait_us);
    return MIN(at, effort->look_at);
}
