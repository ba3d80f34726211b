#include "server/run/governor.h"

#include "base/error.h"
#include "support/suite.h"

#define QUERIES 3

static struct event_base *loop;
static Governor *governor;
static Governed queries[QUERIES];
static GString *heard;

static void hear(const void *owner, const char *what)
{
    g_string_append_printf(heard, "%s %s; ", ((const Governed *)owner)->id, what);
}

static Usage sample(void *owner G_GNUC_UNUSED, bool count_threads G_GNUC_UNUSED)
{
    return (Usage){.cpu_us = 7000};
}

static void start(void *owner, Limits limits)
{
    hear(owner, "starts");
    g_free(limits.memory_name);
}

static void set_cores(void *owner G_GNUC_UNUSED, int cores G_GNUC_UNUSED)
{
}

static void tell(void *owner, const Decision *decision)
{
    ck_assert_int_eq(decision->kind, DECIDE_WAIT);
    hear(owner, "waits");
}

static bool stop(void *owner, const GError *error)
{
    hear(owner, error->message);
    governor_end(governor, owner, error);
    ck_assert_ptr_null(governor_find(governor, ((Governed *)owner)->id));
    return true;
}

static void expect(const char *events)
{
    ck_assert_str_eq(heard->str, events);
    g_string_truncate(heard, 0);
}

/* With one slot, which a has while b waits. The third asks for none. */
static void begin(void)
{
    static const GovernedEvents events = {sample, start, set_cores, tell, stop, NULL};
    static const char *const ids[QUERIES] = {"a", "b", "c"};
    loop = event_base_new();
    heard = g_string_new(NULL);
    governor = governor_new(loop, (Capacity){.cores = 2,
                                             .max_executors = QUERIES,
                                             .unmanaged_parallelism = 1,
                                             .max_queued_queries = QUERIES,
                                             .memory_limit = GIB,
                                             .spill_limit = GIB});
    for (int i = 0; i < QUERIES; i++) {
        Identity identity;
        identity_init(&identity, "ann", (char *[]){NULL}, NULL, NULL);
        governed_init(&queries[i], ids[i], identity, &events, &queries[i]);
        governor_arrive(governor, &queries[i]);
    }
    governor_submit(governor, &queries[0]);
    governor_submit(governor, &queries[1]);
    expect("a starts; b waits; ");
}

static void clear(void)
{
    governor_kill_all(governor);
    governor_free(governor);
    for (int i = 0; i < QUERIES; i++)
        query_unref(queries[i].query);
    g_string_free(heard, TRUE);
    event_base_free(loop);
}

TEST(the_next_query_starts_before_one_that_has_finished_is_wound_up)
{
    begin();
    governor_rest(governor, &queries[0]);
    expect("b starts; ");
    governor_end(governor, &queries[0], NULL);
    ck_assert_int_eq(queries[0].query->state, QUERY_FINISHED);
    clear();
}

TEST(a_stopped_query_is_measured_and_ended_before_the_next_starts)
{
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_CANCELLED, "is cancelled");
    begin();
    stop(&queries[0], error);
    expect("a is cancelled; b starts; ");
    ck_assert_int_eq(queries[0].query->state, QUERY_CANCELLED);
    ck_assert_int_eq(queries[0].query->metrics[METRIC_CPU_MS], 7);
    clear();
}

TEST(a_kill_of_several_starts_none_of_them)
{
    begin();
    ck_assert_uint_eq(governor_kill(governor, NULL, NULL, "is killed"), 3);
    expect("c is killed; b is killed; a is killed; ");
    clear();
}

TEST(a_closed_governor_spares_only_what_has_started)
{
    begin();
    governor_close(governor);
    governor_submit(governor, &queries[2]);
    expect("b Query killed: the server is stopping; c Query killed: the server is stopping; ");
    ck_assert_int_eq(queries[0].query->state, QUERY_RUNNING);
    clear();
}
