#include "exec/recall.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "exec/crew.h"

#define RECORD_FOLDER "cluster"
#define TOKEN_START "penstock-"
/* The waits double from a second, and so outlast the 5 minutes that Trino keeps an unread query. */
#define MAX_ATTEMPTS 10

struct Recalls {
    Engine *engine;
    char *prefix;
    char *record; /* NULL until it is open */
    GQueue pending;
};

typedef struct {
    Recalls *recalls;
    GList link;
    Cluster *cluster;
    RecallWay way;
    char *key;
    char *user;
    char *reason;
    char *record; /* of an earlier start, to be deleted when this is done; or NULL */
    Job *job;
    struct event *retry;
    int attempts;
} Recall;

static void recall_free(Recall *recall)
{
    g_queue_unlink(&recall->recalls->pending, &recall->link);
    if (recall->job)
        job_cancel(recall->job, NULL);
    event_free(recall->retry);
    cluster_unref(recall->cluster);
    g_free(recall->key);
    g_free(recall->user);
    g_free(recall->reason);
    g_free(recall->record);
    g_free(recall);
}

static void on_done(void *data, JobReply *reply, const GError *error)
{
    Recall *recall = data;
    recall->job = NULL;
    int64_t killed = reply ? reply->killed : 0;
    if (error && recall->attempts == 1)
        log_warning("Cannot end queries on the cluster yet: %s", error->message);
    /* The cluster may not yet have known of a query that was on its way there. */
    if (error ? recall->attempts < MAX_ATTEMPTS : !killed && recall->attempts == 1) {
        evtimer_add(recall->retry, &(struct timeval){.tv_sec = 1 << (recall->attempts - 1)});
        return;
    }
    if (error)
        log_error("Gave up ending queries on the cluster: %s", error->message);
    else if (recall->record)
        unlink(recall->record);
    if (recall->record && killed)
        log_info("Ended %" G_GINT64_FORMAT " queries that an earlier start left on the cluster",
                 killed);
    recall_free(recall);
}

static void attempt(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    static const JobEvents events = {.on_done = on_done};
    Recall *recall = data;
    Engine *engine = recall->recalls->engine;
    /* A reload may have mended the login. */
    if (engine->cluster &&
        (recall->record || g_str_equal(engine->cluster->url, recall->cluster->url))) {
        cluster_unref(recall->cluster);
        recall->cluster = cluster_ref(engine->cluster);
    }
    JobRequest request = {
        .kind = REQUEST_RECALL,
        .recall = {recall->cluster, recall->way, recall->key, recall->user, recall->reason},
    };
    recall->attempts++;
    recall->job = engine_start(engine, &request, engine->cores, &events, recall);
}

static Recall *recall_new(Recalls *recalls, Cluster *cluster, const RecallRequest *request)
{
    Recall *recall = g_new(Recall, 1);
    *recall = (Recall){
        .recalls = recalls,
        .link.data = recall,
        .cluster = cluster_ref(cluster),
        .way = request->way,
        .key = g_strdup(request->key),
        .user = g_strdup(request->user),
        .reason = g_utf8_make_valid(request->reason, -1),
        .retry = evtimer_new(recalls->engine->loop, attempt, recall),
    };
    g_queue_push_tail_link(&recalls->pending, &recall->link);
    attempt(-1, 0, recall);
    return recall;
}

void recalls_send(Recalls *recalls, Cluster *cluster, const RecallRequest *request)
{
    recall_new(recalls, cluster, request);
}

Recalls *recalls_new(Engine *engine)
{
    g_autofree char *unique = g_uuid_string_random();
    Recalls *recalls = g_new(Recalls, 1);
    *recalls = (Recalls){.engine = engine, .prefix = g_strconcat(TOKEN_START, unique, "-", NULL)};
    return recalls;
}

static void recall_orphans(Recalls *recalls, const char *folder)
{
    g_autoptr(GDir) records = g_dir_open(folder, 0, NULL);
    for (const char *name; records && (name = g_dir_read_name(records));) {
        /* A shorter name would match the queries of other servers. */
        if (!g_str_has_prefix(name, TOKEN_START) || !g_str_is_ascii(name) ||
            strlen(name) != strlen(recalls->prefix))
            continue;
        RecallRequest request = {
            .way = RECALL_BY_TOKEN_PREFIX,
            .key = name,
            .reason = "Query killed: the Penstock server that sent it has restarted"};
        recall_new(recalls, recalls->engine->cluster, &request)->record =
            g_build_filename(folder, name, NULL);
    }
}

static bool sync_path(const char *path, int flags)
{
    int fd = open(path, flags | O_CLOEXEC, 0600);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0)
        close(fd);
    return synced;
}

void recalls_open(Recalls *recalls)
{
    if (recalls->record)
        return;
    g_autofree char *folder = g_build_filename(recalls->engine->state_dir, RECORD_FOLDER, NULL);
    recall_orphans(recalls, folder);
    recalls->record = g_build_filename(folder, recalls->prefix, NULL);
    if (g_mkdir_with_parents(folder, 0700) != 0 ||
        !sync_path(recalls->record, O_WRONLY | O_CREAT) || !sync_path(folder, O_RDONLY))
        log_error("Cannot create %s, so a crash would leave queries running on the cluster: %s",
                  recalls->record, g_strerror(errno));
}

char *recalls_token(const Recalls *recalls, const char *query_id)
{
    return g_strconcat(recalls->prefix, query_id, NULL);
}

bool recalls_are_busy(const Recalls *recalls)
{
    for (const GList *link = recalls->pending.head; link; link = link->next)
        if (((Recall *)link->data)->job)
            return true;
    return false;
}

void recalls_free(Recalls *recalls)
{
    bool leaves_queries = false;
    for (Recall *recall; (recall = g_queue_peek_head(&recalls->pending)); recall_free(recall))
        leaves_queries |= !recall->record;
    if (recalls->record && !leaves_queries)
        unlink(recalls->record);
    g_free(recalls->record);
    g_free(recalls->prefix);
    g_free(recalls);
}
