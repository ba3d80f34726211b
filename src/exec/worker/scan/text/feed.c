#include "exec/worker/scan/text/feed.h"

#define BATCHES_PER_STEP 8
/* One thread reads for them all, and more batches in hand would only take memory. */
#define MAX_HELPERS 8U

typedef struct {
    Body *body;
    guint index;
} OpenFile;

struct Feed {
    const TextSource *source;
    GArray *outputs;
    GMutex lock;
    GCond changed;
    GQueue idle_files; /* open, and not being read */
    guint busy_files;
    guint opened_files;
    int taps; /* atomic */
    bool has_failed;
};

typedef struct {
    Feed *feed;
    guint file;
    LineBatch lines;
    bool is_done; /* under the feed's lock */
    duckdb_data_chunk chunk;
    GError *error;
} Job;

struct Tap {
    Feed *feed;  /* from its first chunk on */
    GQueue jobs; /* in the order of their lines */
    guint served;
};

Feed *feed_new(const TextSource *source, GArray *outputs)
{
    Feed *feed = g_atomic_rc_box_new0(Feed);
    feed->source = source;
    feed->outputs = outputs;
    g_mutex_init(&feed->lock);
    g_cond_init(&feed->changed);
    return feed;
}

static void close_file(void *data)
{
    OpenFile *file = data;
    body_free(file->body);
    g_free(file);
}

static void clear_feed(void *data)
{
    Feed *feed = data;
    g_queue_clear_full(&feed->idle_files, close_file);
    g_array_unref(feed->outputs);
    g_mutex_clear(&feed->lock);
    g_cond_clear(&feed->changed);
}

void feed_unref(void *feed)
{
    g_atomic_rc_box_release_full(feed, clear_feed);
}

/* NULL once there is nothing more to read. */
static OpenFile *borrow_file(Feed *feed)
{
    const GPtrArray *paths = feed->source->paths;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&feed->lock);
    while (!feed->idle_files.length && feed->opened_files == paths->len && feed->busy_files)
        g_cond_wait(&feed->changed, &feed->lock);
    OpenFile *file = feed->has_failed ? NULL : g_queue_pop_head(&feed->idle_files);
    if (!file && !feed->has_failed && feed->opened_files < paths->len) {
        file = g_new(OpenFile, 1);
        file->index = feed->opened_files++;
        file->body = body_new(&feed->source->format, paths->pdata[file->index]);
    }
    feed->busy_files += file != NULL;
    return file;
}

static void return_file(Feed *feed, OpenFile *file, bool has_failed)
{
    if (has_failed || body_is_finished(file->body))
        g_clear_pointer(&file, close_file);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&feed->lock);
    if (file)
        g_queue_push_tail(&feed->idle_files, file);
    feed->busy_files--;
    feed->has_failed |= has_failed;
    g_cond_broadcast(&feed->changed);
}

static Job *read_job(Feed *feed)
{
    OpenFile *file = borrow_file(feed);
    if (!file)
        return NULL;
    Job *job = g_new(Job, 1);
    *job = (Job){.feed = feed, .file = file->index};
    line_batch_init(&job->lines);
    return_file(feed, file,
                !body_read(file->body, (guint)duckdb_vector_size(), &job->lines, &job->error));
    return job;
}

static void run_job(void *data, G_GNUC_UNUSED void *shared)
{
    Job *job = data;
    Feed *feed = job->feed;
    if (!job->error)
        job->chunk =
            chunk_of_lines(feed->source, feed->outputs, job->file, &job->lines, &job->error);
    line_batch_clear(&job->lines);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&feed->lock);
    job->is_done = true;
    g_cond_broadcast(&feed->changed);
}

static duckdb_data_chunk finish_job(Job *job, GError **error)
{
    Feed *feed = job->feed;
    g_mutex_lock(&feed->lock);
    while (!job->is_done)
        g_cond_wait(&feed->changed, &feed->lock);
    g_mutex_unlock(&feed->lock);
    duckdb_data_chunk chunk = job->chunk;
    if (job->error)
        g_propagate_error(error, job->error);
    g_free(job);
    return chunk;
}

/* How many batches a tap may have in hand. This grows from one, so that LIMIT reads little. */
static guint reach_of(const Tap *tap)
{
    guint share = tap->feed->source->threads / (guint)g_atomic_int_get(&tap->feed->taps);
    return share > 1 ? MIN(2 * MIN(share, MAX_HELPERS), 1 + tap->served / BATCHES_PER_STEP) : 1;
}

/* They start at their first use and stay, so that the server soon knows them all. */
static GThreadPool *helpers(guint threads)
{
    static GMutex lock;
    static GThreadPool *pool;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!pool)
        pool = g_thread_pool_new(run_job, NULL, (int)MIN(threads, MAX_HELPERS), TRUE, NULL);
    return pool;
}

static void start_jobs(Tap *tap)
{
    guint reach = reach_of(tap);
    for (Job *job; tap->jobs.length < reach && (job = read_job(tap->feed));) {
        g_queue_push_tail(&tap->jobs, job);
        GThreadPool *pool = reach > 1 ? helpers(tap->feed->source->threads) : NULL;
        if (pool)
            g_thread_pool_push(pool, job, NULL);
        else
            run_job(job, NULL);
    }
}

Tap *tap_new(void)
{
    return g_new0(Tap, 1);
}

void tap_free(void *data)
{
    Tap *tap = data;
    while (tap->jobs.length) {
        duckdb_data_chunk unwanted = finish_job(g_queue_pop_head(&tap->jobs), NULL);
        duckdb_destroy_data_chunk(&unwanted);
    }
    g_clear_pointer(&tap->feed, feed_unref);
    g_free(tap);
}

duckdb_data_chunk feed_next(Feed *feed, Tap *tap, GError **error)
{
    if (!tap->feed) {
        tap->feed = g_atomic_rc_box_acquire(feed);
        g_atomic_int_inc(&feed->taps);
    }
    for (start_jobs(tap); tap->jobs.length; start_jobs(tap)) {
        duckdb_data_chunk chunk = finish_job(g_queue_pop_head(&tap->jobs), error);
        tap->served++;
        if (!chunk || duckdb_data_chunk_get_size(chunk))
            return chunk;
        duckdb_destroy_data_chunk(&chunk);
    }
    return NULL;
}
