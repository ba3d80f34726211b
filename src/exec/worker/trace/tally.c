#include "exec/worker/trace/tally.h"

#include "base/iowait.h"
#include "exec/worker/runtime/uplink.h"

/*
 * A thread times this many calls of a query exactly. After that it reads the clock of the kernel's
 * ticks, which costs next to nothing, and gives each operator the ticks that fall into its calls.
 */
#define EXACT_CALLS 128

static bool follows_plans;
static guint queries;

static _Thread_local struct {
    Counters counters;
    int64_t began_ns;
    guint query;
    guint64 calls;
} own;

void tally_follow_plans(bool follows)
{
    follows_plans = follows;
    if (follows)
        g_atomic_int_inc(&queries);
}

unsigned tally_followed_query(void)
{
    return follows_plans ? queries : 0;
}

static int operator_count(void)
{
    return uplink_trace()->operator_count;
}

static TracedOperator *append(TracedOperator added)
{
    JobTrace *trace = uplink_trace();
    TracedOperator *place = &trace->operators[trace->operator_count];
    *place = added;
    g_atomic_int_inc(&trace->operator_count);
    return place;
}

TracedOperator *tally_add(OperatorKind kind, int depth, int table)
{
    if (operator_count() >= TRACE_MAX_OPERATORS - 1)
        return NULL;
    return append((TracedOperator){.kind = kind, .depth = (uint8_t)depth, .table = (int8_t)table});
}

TracedOperator *tally_overflow(void)
{
    return operator_count() == TRACE_MAX_OPERATORS
               ? &uplink_trace()->operators[TRACE_MAX_OPERATORS - 1]
               : append((TracedOperator){.kind = OPERATOR_OTHER, .table = TRACE_NONE});
}

static int64_t read_clock(void)
{
    return iowait_running_ns(own.calls <= EXACT_CALLS ? CLOCK_MONOTONIC : CLOCK_MONOTONIC_COARSE);
}

void tally_begin_call(const Counters *counters)
{
    own.counters = counters ? *counters : (Counters){0};
    if (!counters)
        return;
    guint query = g_atomic_int_get(&queries);
    own.calls = own.query == query ? own.calls + 1 : 1;
    own.query = query;
    own.began_ns = read_clock();
}

static void add(int64_t *counter, int64_t amount)
{
    if (counter && amount > 0)
        __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}

void tally_end_call(int64_t rows)
{
    if (!own.counters.time_ns)
        return;
    add(own.counters.time_ns, read_clock() - own.began_ns);
    add(own.counters.rows, rows);
    own.counters.time_ns = NULL;
}
