#include "server/run/errand.h"

#include "server/run/admission.h"
#include "server/run/analyze.h"
#include "server/run/execute.h"

static const Stage with_slot[] = {{.include = admission_wait}, {.include = execute_stage}, {0}};

static const Stage *again_if_outgrown(const Task *task)
{
    static const Stage again[] = {{.on_loop = admission_outgrow},
                                  {.include = admission_wait},
                                  {.include = execute_stage},
                                  {0}};
    return task->reply ? NULL : again;
}

/* A query that reads no table, or only SYS views, is first tried in a reader, in case it is small.
 */
static const Stage *choose_run(const Task *task)
{
    static const Stage on_trial[] = {
        {.on_loop = admission_begin_trial},
        {.include = admission_wait},
        {.include = execute_stage},
        {.choose = again_if_outgrown},
        {0},
    };
    static const Stage light[] = {
        {.include = with_slot},
        {.choose = again_if_outgrown},
        {0},
    };
    const Analysis *analysis = task->analysis;
    if (analysis && analysis->venue == VENUE_READER)
        return light;
    bool is_tableless = analysis && analysis->venue == VENUE_EXECUTOR && !analysis->scans->len &&
                        !analysis->writes->len;
    return is_tableless && !task->analyzed->skips_trial ? on_trial : with_slot;
}

const Stage *errand_stages(const Errand *errand)
{
    static const Stage whole[] = {{.include = analyze_stage}, {.choose = choose_run}, {0}};
    if (!errand->query && !errand->orders && !errand->inspect.location)
        return NULL;
    return errand->analysis_only ? analyze_stage : whole;
}

void errand_clear(Errand *errand)
{
    g_free(errand->query);
    *errand = (Errand){0};
}
