/* Paced threads and read connections. The test is the loop, and gates order the steps. */
#include "base/pace.h"

#include <sched.h>

#include "catalog/catalog.h"
#include "storage/folder.h"
#include "store/clerk.h"
#include "support/scratch.h"
#include "support/suite.h"

typedef struct Piece Piece;

/* It waits at `gate` before it does its `work`. */
struct Piece {
    Pace *pace;
    void (*work)(Piece *piece);
    GAsyncQueue *gate;
    atomic_bool has_begun;
    atomic_bool has_worked;
    int done_as; /* its place among those that are done, from 1 */
    GError *error;
};

static struct event_base *loop;
static int done_count;
static const char *folder;
static Clerk *clerk;

static Lane *new_lane(int most_threads)
{
    done_count = 0;
    loop = until_test_ends(event_base_new(), (GDestroyNotify)event_base_free);
    return lane_new(loop, most_threads, false);
}

static void piece_free(void *data)
{
    Piece *piece = data;
    pace_free(piece->pace);
    g_async_queue_unref(piece->gate);
    g_free(piece);
}

static void pass_point(Piece *piece G_GNUC_UNUSED)
{
    pace_point();
}

static void run_piece(void *data)
{
    Piece *piece = data;
    piece->has_begun = true;
    g_async_queue_pop(piece->gate);
    piece->work(piece);
    piece->has_worked = true;
}

static void on_done(void *piece)
{
    ((Piece *)piece)->done_as = ++done_count;
}

static Piece *give(Lane *lane, const char *user, const char *pool, int cores)
{
    Piece *piece = g_new(Piece, 1);
    *piece = (Piece){pace_new(user), pass_point, .gate = g_async_queue_new()};
    pace_set_pool(piece->pace, pool);
    pace_set_cores(piece->pace, cores);
    pace_run(piece->pace, lane, run_piece, on_done, piece);
    return until_test_ends(piece, piece_free);
}

static void open_gate(Piece *piece)
{
    g_async_queue_push(piece->gate, piece);
}

static void await_begun(const Piece *piece)
{
    while (!piece->has_begun)
        g_usleep(100);
}

static void await_done(const Piece *piece)
{
    while (!piece->done_as)
        event_base_loop(loop, EVLOOP_ONCE);
}

/* Leaves it at its first checkpoint, or on the way there. */
static void pause_inside(Piece *piece)
{
    await_begun(piece);
    pace_set_cores(piece->pace, 0);
    open_gate(piece);
    g_usleep(10 * G_TIME_SPAN_MILLISECOND);
    ck_assert(!piece->has_worked);
}

static void stop(const Piece *piece)
{
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_KILLED, "Killed");
    pace_stop(piece->pace, error);
}

TEST(work_starts_once_granted_and_stays_at_a_checkpoint_while_paused)
{
    Lane *lane = new_lane(4);
    Piece *piece = give(lane, "ann", "a", 0);
    ck_assert(pace_wants_core(piece->pace));
    ck_assert_int_eq(pace_cpu_us(piece->pace), 0);
    pace_set_cores(piece->pace, 1);
    pause_inside(piece);
    pace_set_cores(piece->pace, 1);
    await_done(piece);
    ck_assert(piece->has_worked && !pace_wants_core(piece->pace));
    ck_assert_int_gt(pace_cpu_us(piece->pace), 0);
    lane_free(lane);
}

TEST(a_hold_or_the_end_of_the_lane_lifts_a_pause)
{
    Lane *lane = new_lane(4);
    Piece *held = give(lane, "ann", "a", 1);
    Piece *other = give(lane, "ann", "a", 1);
    pause_inside(held);
    pause_inside(other);
    pace_hold(held->pace);
    await_done(held);
    ck_assert(!other->has_worked);
    lane_free(lane);
    ck_assert(other->has_worked && other->done_as);
}

static void spin_until_idle(Piece *piece G_GNUC_UNUSED)
{
    while (sched_getscheduler(0) != SCHED_IDLE)
        continue;
}

static void fail_if_idle(Piece *piece)
{
    if (sched_getscheduler(0) == SCHED_IDLE)
        error_set(&piece->error, ERR_INTERNAL, "It has the thread that was demoted");
}

TEST(work_that_ignores_a_pause_is_demoted_and_its_thread_is_not_used_again)
{
    Lane *lane = new_lane(4);
    Piece *runaway = give(lane, "ann", "a", 1);
    runaway->work = spin_until_idle;
    pause_inside(runaway);
    await_done(runaway);
    Piece *next = give(lane, "ann", "a", 1);
    next->work = fail_if_idle;
    open_gate(next);
    await_done(next);
    assert_no_error(next->error);
    lane_free(lane);
}

static void remove_folder(Piece *piece)
{
    folder_remove(folder, NULL, NULL, &piece->error);
}

TEST(work_that_is_stopped_deletes_nothing_more_and_work_in_line_is_skipped)
{
    folder = scratch_folder();
    const char *file = scratch_file(folder, "a/b", "");
    Lane *lane = new_lane(4);
    Piece *begun = give(lane, "ann", "a", 1);
    Piece *in_line = give(lane, "ann", "a", 0);
    begun->work = remove_folder;
    pause_inside(begun);
    stop(begun);
    stop(in_line);
    await_done(begun);
    await_done(in_line);
    assert_error(&begun->error, ERR_KILLED, "Killed");
    ck_assert(file_exists(file) && !in_line->has_begun);
    lane_free(lane);
}

static const struct {
    bool is_one_user;
    int threads;
} crowds[] = {{false, 4}, {true, 6}};

TEST_EACH(one_pool_or_user_leaves_threads_for_others, crowds)
{
    Lane *lane = new_lane(8);
    Piece *crowd[10];
    for (int i = 0; i < 10; i++) {
        const char *own = format("%d", i);
        crowd[i] = crowds[_i].is_one_user ? give(lane, "ann", own, 1) : give(lane, own, "a", 1);
    }
    Piece *other = give(lane, "bob", "b", 1);
    open_gate(other);
    await_done(other);
    await_begun(crowd[crowds[_i].threads - 1]);
    ck_assert(!crowd[crowds[_i].threads]->has_begun);
    ck_assert(!pace_wants_core(crowd[crowds[_i].threads]->pace));
    for (int i = 0; i < 10; i++)
        open_gate(crowd[i]);
    for (int i = 0; i < 10; i++)
        await_done(crowd[i]);
    lane_free(lane);
}

static Lane *start_clerk(void)
{
    Lane *lane = new_lane(4);
    folder = scratch_folder();
    ck_assert(clerk = clerk_new(loop, folder, NULL));
    return lane;
}

TEST(the_clerk_takes_granted_work_by_rank)
{
    lane_free(start_clerk());
    static const double ranks[] = {0, 2, 1, -1, -2};
    static const int places[] = {1, 4, 3, 2, 0};
    Piece *pieces[G_N_ELEMENTS(ranks)];
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        pieces[i] = give(clerk_lane(clerk), "ann", "a", places[i] > 0);
        pace_set_rank(pieces[i]->pace, ranks[i]);
    }
    pace_set_cores(pieces[0]->pace, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
        open_gate(pieces[i]);
    await_done(pieces[1]);
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++)
        ck_assert_int_eq(pieces[i]->done_as, places[i]);
    clerk_free(clerk);
}

static void do_nothing(void *job G_GNUC_UNUSED)
{
}

TEST(work_on_the_clerk_stays_paused_until_granted_work_or_a_job_waits)
{
    lane_free(start_clerk());
    Piece *first = give(clerk_lane(clerk), "ann", "a", 1);
    Piece *second = give(clerk_lane(clerk), "bob", "b", 0);
    pause_inside(first);
    pace_set_cores(second->pace, 1);
    await_done(first);
    pause_inside(second);
    clerk_run(clerk, do_nothing, do_nothing, NULL);
    await_done(second);
    clerk_free(clerk);
}

static bool try_to_write(void *data G_GNUC_UNUSED, Store *store, GError **error G_GNUC_UNUSED)
{
    store_run(store, "DELETE FROM databases", "");
    return true;
}

TEST(a_read_cannot_write)
{
    lane_free(start_clerk());
    GError *error = NULL;
    ck_assert(!clerk_read(clerk, try_to_write, NULL, &error));
    assert_error(&error, ERR_STORAGE, "readonly");
    clerk_free(clerk);
}

static bool read_across_gate(void *data, Store *store, GError **error G_GNUC_UNUSED)
{
    Piece *piece = data;
    catalog_has_database(store, DEFAULT_DATABASE);
    piece->has_begun = true;
    g_async_queue_pop(piece->gate);
    return catalog_has_database(store, DEFAULT_DATABASE);
}

static void read_catalog(Piece *piece)
{
    clerk_read(clerk, read_across_gate, piece, &piece->error);
}

static void write_megabytes(int64_t count)
{
    Store *store = clerk_store(clerk);
    store_begin(store);
    store_run(store, "CREATE TABLE IF NOT EXISTS filler (bytes)", "");
    store_run(store, "INSERT INTO filler VALUES (zeroblob(? << 20))", "i", count);
    ck_assert(store_end(store, NULL));
}

TEST(a_paused_read_holds_up_no_write_and_goes_on_once_the_log_is_long)
{
    Lane *lane = start_clerk();
    Piece *piece = give(lane, "ann", "a", 1);
    await_begun(piece);
    piece->has_begun = false;
    piece->work = read_catalog;
    open_gate(piece);
    pause_inside(piece);
    write_megabytes(1);
    ck_assert(!piece->has_worked);
    write_megabytes(17);
    await_done(piece);
    assert_no_error(piece->error);
    lane_free(lane);
    clerk_free(clerk);
}
