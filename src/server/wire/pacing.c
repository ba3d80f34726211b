#include "server/wire/pacing.h"

struct Pacing {
    Server *server;
};

Pacing *pacing_new(Server *server)
{
    return g_memdup2(&(Pacing){server}, sizeof(Pacing));
}

void pacing_free(Pacing *pacing)
{
    g_free(pacing);
}

void payer_init(Payer *payer, Pacing *pacing, struct event *wake)
{
    *payer = (Payer){.pacing = pacing, .wake = wake};
}

void payer_clear(Payer *payer)
{
    g_clear_pointer(&payer->pace, pace_free);
    g_free((char *)payer->holder.name);
}

void payer_follow(Payer *payer, const Session *session)
{
    g_free((char *)payer->holder.name);
    payer->holder = session_holder(session);
    payer->holder.name = g_strdup(payer->holder.name);
}

void payer_begin_step(Payer *payer G_GNUC_UNUSED)
{
}

void payer_end_step(Payer *payer G_GNUC_UNUSED)
{
}

bool payer_may_work(Payer *payer G_GNUC_UNUSED)
{
    return true;
}

bool payer_is_waiting(const Payer *payer G_GNUC_UNUSED)
{
    return false;
}

void payer_run(Payer *payer, BackgroundStep work, BackgroundStep done, void *job)
{
    if (!payer->pace)
        payer->pace = pace_new(payer->holder.name);
    pace_set_cores(payer->pace, 1);
    pace_run(payer->pace, payer->pacing->server->lane, work, done, job);
}
