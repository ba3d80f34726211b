#include "server/run/analyze.h"

#include <string.h>

#include "catalog/change.h"
#include "server/core/access.h"
#include "server/core/clock.h"
#include "server/run/admission.h"
#include "server/run/memo.h"
#include "server/run/patron.h"
#include "table/declaration.h"

typedef struct {
    char *memo_key; /* NULL if its text is too long to be remembered */
    int64_t edition;
} Analyzing;

/* Takes over the reply, which may be NULL. */
static void take_analysis(Task *task, JobReply *reply)
{
    task_set_analysis(task, reply);
    stages_resume(task);
}

static void on_analyzed(void *data, JobReply *reply, const GError *error)
{
    Task *task = data;
    const Analyzing *analyzing = task->stage_state;
    admission_end_job(task);
    if (error) {
        stages_fail(task, error);
        return;
    }
    memo_keep(task->server->memo, analyzing->edition, analyzing->memo_key, patron_of(task).pool,
              reply);
    take_analysis(task, job_reply_ref(reply));
}

/* The memo's key is the request, so that must hold all that rights depend on besides the grants. */
static void ask(Task *task)
{
    static const JobEvents events = {.on_done = on_analyzed, .patron = patron_of};
    const Server *server = task->server;
    Errand *errand = &task->errand;
    const Admission *admission = task->admission;
    g_autoptr(Viewer) viewer = access_viewer(task->session, server->settings);
    g_assert(errand->query);
    size_t length = strlen(errand->query);
    g_autoptr(GBytes) text = g_bytes_new_take(g_steal_pointer(&errand->query), length);
    JobRequest request = {
        .kind = REQUEST_ANALYZE, .time_zone = zone_name(task->zone), .bulk = text};
    request.analyze = (AnalyzeRequest){
        .user = task->session->user,
        .proxy = task->session->proxy,
        .database = errand->database,
        /* Hive's clock and Iceberg's count milliseconds. */
        .now = admission->submit_time - admission->submit_time % G_TIME_SPAN_MILLISECOND,
        .viewer = viewer,
        .in_time_travel = errand->in_time_travel,
        .into = errand->into.table ? &errand->into : NULL,
        .remote_catalog = admission->cluster ? admission->cluster->catalog : NULL,
        .in_full = errand->in_full,
        .for_client = errand->for_client,
        .policy = errand->policy,
        .defines_view = errand->defines_view,
        .manner =
            errand->stored_in
                ? manner_from_json(json_object_get(errand->stored_in->declaration, DECLARED_MANNER))
            : errand->is_own ? (Manner){0}
                             : task->manner,
        .macros = errand->macros || errand->stored_in || errand->is_own ? errand->macros
                                                                        : task->session->macros,
    };
    Analyzing *analyzing = task->stage_state;
    *analyzing = (Analyzing){memo_key(request), catalog_edition(server->clerk)};
    JobReply *known = memo_find(server->memo, server->clerk, analyzing->memo_key);
    if (known)
        take_analysis(task, known);
    else
        task->job =
            engine_start(server->engine, &request, admission_query(task)->cores, &events, task);
}

static bool begin(Task *task)
{
    g_autoptr(GError) error = NULL;
    if (!admission_begin_errand(task, &error) ||
        (task->errand.query && !clock_check_query(task_variables(task), task->zone, &error)))
        stages_fail(task, error);
    else if (task->errand.orders)
        stages_resume(task);
    else if (task->errand.inspect.location)
        take_analysis(task, NULL);
    else
        ask(task);
    return true;
}

/* A query may wait long, and its text may be large. */
static void leave(Task *task)
{
    g_free(((Analyzing *)task->stage_state)->memo_key);
    g_clear_pointer(&task->errand.query, g_free);
}

const Stage analyze_stage[] = {
    {.waits = begin, .phase = TASK_ANALYZING, .state_size = sizeof(Analyzing), .leave = leave},
    {0},
};
