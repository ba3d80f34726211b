/* Whoever is charged for work that is no stage of a statement. It belongs to the event loop. */
#pragma once

#include "base/pace.h"

/* The head of a g_rc_box. */
typedef struct Sponsor Sponsor;
struct Sponsor {
    /* As pace_run, under the sponsor's share. The work is never stopped. `done` may be NULL. */
    void (*run)(const Sponsor *sponsor, Lane *lane, BackgroundStep work, BackgroundStep done,
                void *job);
    GDestroyNotify clear; /* or NULL */
};

static inline Sponsor *sponsor_ref(Sponsor *sponsor)
{
    return g_rc_box_acquire(sponsor);
}

static inline void sponsor_unref(Sponsor *sponsor)
{
    g_rc_box_release_full(sponsor, sponsor->clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sponsor, sponsor_unref)
