/* The one thread that writes the sys database. It owns the store, and the plans in memory. */
#pragma once

#include "base/pace.h"
#include "store/plans.h"
#include "store/readers.h"

typedef struct Clerk Clerk;

Clerk *clerk_new(struct event_base *loop, const char *state_dir, GError **error);

/* Each completes the work that it has been given. */
void clerk_settle(Clerk *clerk);
void clerk_free(Clerk *clerk);

/* As background_run. Jobs run and complete in order. */
void clerk_run(Clerk *clerk, BackgroundStep work, BackgroundStep done, void *job);

/* For the work of statements, which takes its turn by rank. */
Lane *clerk_lane(const Clerk *clerk);

/* As readers_read, on the caller's thread. */
bool clerk_read(const Clerk *clerk, StoreWork work, void *data, GError **error);

/* The rest is for a `work` step, or for before the first one. */

Store *clerk_store(const Clerk *clerk);
GHashTable *clerk_plans(Clerk *clerk, GError **error);

/* Drops changes that were made in memory and not stored. */
void clerk_forget_plans(Clerk *clerk);

/* A copy that another thread may keep, or NULL. clerk_plans must have succeeded first. */
Plan *clerk_copy_active_plan(const Clerk *clerk);
