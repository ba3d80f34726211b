#include "server/run/errand.h"

#include "server/run/admission.h"
#include "server/run/analyze.h"
#include "server/run/execute.h"

const Stage *errand_stages(const Errand *errand)
{
    static const Stage whole[] = {
        {.include = analyze_stage},
        {.include = admission_wait},
        {.include = execute_stage},
        {0},
    };
    if (!errand->query && !errand->order && !errand->inspect.location)
        return NULL;
    return errand->analysis_only ? analyze_stage : whole;
}

void errand_clear(Errand *errand)
{
    g_free(errand->query);
    *errand = (Errand){0};
}
