#include "server/statement/whatif/answer.h"

#include <math.h>

#include "base/error.h"
#include "base/pace.h"
#include "server/statement/whatif/script.h"
#include "store/recorded.h"

/* clang-format off */
#define FIGURES(prefix) \
    prefix "queries bigint," prefix "p95_ms bigint," prefix "p50_ms bigint," \
    prefix "queue_p95_ms bigint," prefix "moves bigint," prefix "kills bigint," \
    prefix "rejections bigint"
/* clang-format on */

void answer_declare_columns(const Study *study)
{
    task_set_columns(study->task, study->question.goals
                                      ? "line string"
                                      : "pool_path string," FIGURES("") "," FIGURES("recorded_"));
}

static bool goes_on(void)
{
    return pace_check(NULL);
}

bool answer_read_history(Study *study, Store *store, GError **error)
{
    const Question *question = &study->question;
    int64_t most = (int64_t)(MAX_REPLAYED_QUERIES / fmax(question->load, 1));
    study->workload = workload_new();
    study->workload->goes_on = goes_on;
    recorded_load(store, question->from, question->to, most + 1, study->workload);
    if (study->workload->recorded->len <= most)
        return true;
    error_set(error, ERR_LIMIT, "A replay takes at most %d queries, after LOAD",
              MAX_REPLAYED_QUERIES);
    return error_hint(error, "Give a shorter period with FROM and TO.");
}

static void add_percentile(BatchColumn *column, const GArray *times, double percent)
{
    if (times->len)
        batch_add_integer(column, llround((double)figures_percentile_us(times, percent) / 1000));
    else
        batch_add_null(column);
}

/* Returns the column after the last that it filled. */
static BatchColumn *add_figures(BatchColumn *column, const Figures *figures)
{
    batch_add_integer(column++, figures->queries);
    add_percentile(column++, figures->latencies, 95);
    add_percentile(column++, figures->latencies, 50);
    add_percentile(column++, figures->waits, 95);
    batch_add_integer(column++, figures->moves);
    batch_add_integer(column++, figures->kills);
    batch_add_integer(column++, figures->rejections);
    return column;
}

static void simulate(Task *task, const Trial *trial, Plan *plan)
{
    g_autofree Outcome *outcomes = replay_run(trial, plan);
    if (!outcomes)
        return;
    g_autoptr(GPtrArray) predicted = figures_by_pool(trial->workload, plan, outcomes);
    g_autoptr(GPtrArray) recorded = figures_by_pool(trial->workload, plan, NULL);
    for (guint i = 0; i < predicted->len; i++) {
        const Figures *figures = recorded->pdata[i];
        if (!figures->path && !figures->queries)
            continue;
        BatchColumn *columns = task->rows->columns;
        batch_add_text(columns, figures->path ? figures->path : "<unmanaged>");
        add_figures(add_figures(columns + 1, predicted->pdata[i]), figures);
    }
}

static void give_advice(const Study *study, const Trial *trial, const char *basis)
{
    const GArray *goals = study->question.goals;
    g_autoptr(Advice) advice = advise(trial, study->subject.effective, goals, &study->task->error);
    if (!advice)
        return;
    g_autoptr(GPtrArray) lines = script_write(&study->subject, goals, advice, basis);
    task_add_lines(study->task, lines);
}

static char *describe_basis(const Study *study, const Workload *workload)
{
    g_autofree char *period = question_period(&study->question);
    guint count = workload->recorded->len;
    if (!count)
        return g_strdup_printf("No queries are recorded %s", period);
    return g_strdup_printf("Replayed %u %s %s under resource plan %s, with CORES=%d, LOAD=%g",
                           count, count == 1 ? "query" : "queries", period,
                           study->subject.stored->name, study->capacity.cores,
                           study->question.load);
}

void answer_work_out(Study *study)
{
    Task *task = study->task;
    g_autoptr(Workload) workload = g_steal_pointer(&study->workload);
    workload_prepare(workload, study->question.load);
    g_autofree char *basis = describe_basis(study, workload);
    task_notice(task, "%s", basis);
    if (workload->estimated)
        task_notice(task, "The work of %u that did not run to the end is estimated",
                    workload->estimated);
    Trial trial = {workload, study->capacity};
    if (!study->question.goals)
        simulate(task, &trial, study->subject.effective);
    else if (workload->recorded->len)
        give_advice(study, &trial, basis);
    else
        error_set(&task->error, ERR_NOT_FOUND, "%s, so there is nothing to advise from", basis);
}
