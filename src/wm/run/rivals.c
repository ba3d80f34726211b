#include "wm/run/rivals.h"

#define MAX_GROUPS 3
/* Each possession may also have an entry for all the rest. */
#define MAX_NAMED (MAX_RIVALS - MAX_GROUPS - 2)
#define MAX_TENURES 32

static void rival_clear(void *data)
{
    Rival *rival = data;
    g_free(rival->id);
    g_free(rival->user);
    g_free(rival->pool);
}

static Rival rival_copy(Rival rival)
{
    return (Rival){rival.had, g_strdup(rival.id), g_strdup(rival.user), g_strdup(rival.pool),
                   rival.us};
}

GArray *rivals_new(void)
{
    GArray *rivals = g_array_new(FALSE, FALSE, sizeof(Rival));
    g_array_set_clear_func(rivals, rival_clear);
    return rivals;
}

static Rival *rival_at(const GArray *rivals, guint index)
{
    return &g_array_index(rivals, Rival, index);
}

static bool add_to_known(GArray *rivals, Rival rival)
{
    for (guint i = 0; i < rivals->len; i++) {
        Rival *known = rival_at(rivals, i);
        if (known->had == rival.had && !g_strcmp0(known->id, rival.id) &&
            !g_strcmp0(known->user, rival.user) && !g_strcmp0(known->pool, rival.pool)) {
            known->us += rival.us;
            return true;
        }
    }
    return false;
}

static void append(GArray *rivals, Rival rival)
{
    Rival copy = rival_copy(rival);
    g_array_append_val(rivals, copy);
}

static void add_nameless(GArray *rivals, Rival rival)
{
    rival.id = NULL;
    if (add_to_known(rivals, rival))
        return;
    int groups = 0;
    for (guint i = 0; i < rivals->len; i++)
        groups += !rival_at(rivals, i)->id && rival_at(rivals, i)->user;
    if (groups == MAX_GROUPS)
        rival.user = rival.pool = NULL;
    if (!add_to_known(rivals, rival))
        append(rivals, rival);
}

/* A holder of cores always gets in, as a long one comes a tick at a time. */
static bool make_room_for_name(GArray *rivals, Rival newcomer)
{
    int named = 0;
    guint least = 0;
    for (guint i = 0; i < rivals->len; i++)
        if (rival_at(rivals, i)->id &&
            (!named++ || rival_at(rivals, i)->us < rival_at(rivals, least)->us))
            least = i;
    if (named < MAX_NAMED)
        return true;
    if (newcomer.had == HAD_SLOT && newcomer.us <= rival_at(rivals, least)->us)
        return false;
    add_nameless(rivals, *rival_at(rivals, least));
    g_array_remove_index_fast(rivals, least);
    return true;
}

void rivals_add(GArray *rivals, Rival rival)
{
    if (rival.us <= 0 || add_to_known(rivals, rival))
        return;
    if (rival.id && make_room_for_name(rivals, rival))
        append(rivals, rival);
    else
        add_nameless(rivals, rival);
}

static void tenure_clear(void *tenure)
{
    rival_clear(&((Tenure *)tenure)->rival);
}

GArray *tenures_new(void)
{
    GArray *tenures = g_array_new(FALSE, FALSE, sizeof(Tenure));
    g_array_set_clear_func(tenures, tenure_clear);
    return tenures;
}

static int64_t worth(const GArray *tenures, guint index, int64_t oldest_wait)
{
    const Tenure *tenure = &g_array_index(tenures, Tenure, index);
    return MIN(tenure->rival.us, tenure->ended_at - oldest_wait);
}

void tenures_add(GArray *tenures, Tenure tenure, int64_t oldest_wait)
{
    if (tenures->len == MAX_TENURES) {
        guint least = 0;
        for (guint i = 1; i < tenures->len; i++)
            if (worth(tenures, i, oldest_wait) < worth(tenures, least, oldest_wait))
                least = i;
        g_array_remove_index_fast(tenures, least);
    }
    tenure.rival = rival_copy(tenure.rival);
    g_array_append_val(tenures, tenure);
}
