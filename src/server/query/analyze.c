#include "server/query/analyze.h"

#include "server/access.h"
#include "server/clock.h"
#include "server/query/admission.h"
#include "server/query/memo.h"

typedef struct {
    json_t *request;
    uint64_t memo_edition;
} Analyzing;

/* The memo's key is this request, so it must hold all that rights depend on besides the grants. */
static json_t *request_for(const Task *task)
{
    const Errand *errand = &task->errand;
    const Admission *admission = task->admission;
    /* Hive's clock and Iceberg's count milliseconds. */
    json_int_t now = admission->submit_time - admission->submit_time % G_TIME_SPAN_MILLISECOND;
    g_autoptr(Viewer) viewer = access_viewer(task->session, task->server->settings);
    return json_pack("{ss ss ss sI ss sb so sO* sO*}", "text", errand->query, "user",
                     task->session->user, "database", errand->database, "now", now, "time_zone",
                     zone_name(task->zone), "in_time_travel", errand->in_time_travel, "viewer",
                     viewer_to_json(viewer), "into", errand->into, "remote_catalog",
                     json_object_get(admission->cluster, "catalog"));
}

static void accept_translation(Task *task, json_t *translation)
{
    task->reply = json_incref(translation);
    if (task->errand.analysis_only)
        admission_finish(task);
    else
        stages_resume(task);
}

static void on_analyzed(void *data, json_t *translation, const GError *error)
{
    Task *task = data;
    const Analyzing *analyzing = task->stage_state;
    task->job = NULL;
    if (error) {
        admission_stop(task, error);
        return;
    }
    memo_keep(task->server->memo, analyzing->memo_edition, analyzing->request, translation);
    accept_translation(task, translation);
}

static void translate(Task *task)
{
    static const JobEvents events = {.on_done = on_analyzed};
    const Server *server = task->server;
    Analyzing *analyzing = task->stage_state;
    *analyzing = (Analyzing){request_for(task), memo_edition(server->memo)};
    g_autoptr(json_t) known = memo_find(server->memo, analyzing->request);
    if (known)
        accept_translation(task, known);
    else
        task->job = engine_start(server->engine, ROLE_ANALYZER, analyzing->request,
                                 engine_cores(server->engine), &events, task);
}

static bool begin(Task *task)
{
    g_autoptr(GError) error = NULL;
    admission_open(task);
    if (task->errand.job)
        accept_translation(task, task->errand.job);
    else if (clock_check_query(task_variables(task), task->zone, &error) &&
             (!task->errand.may_be_remote || admission_choose_engine(task, &error)))
        translate(task);
    else
        admission_stop(task, error);
    return true;
}

/* A query may wait long, and its text may be large. */
static void leave(Task *task)
{
    json_decref(((Analyzing *)task->stage_state)->request);
    g_clear_pointer(&task->errand.query, g_free);
}

const Stage analyze_stage[] = {
    {.waits = begin,
     .phase = TASK_ANALYZING,
     .state_size = sizeof(Analyzing),
     .stop = admission_stop,
     .leave = leave},
    {0},
};
