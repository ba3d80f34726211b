/* Gathers a query's profile: from its task while it lives, and from the sys database afterwards. */
#pragma once

#include "server/run/task.h"

/* Hands history the facts of a task that has ended, which go with its `row` there. */
void profiles_record(const Task *task, const json_t *row);

typedef struct ProfileLookup ProfileLookup;

/* On the loop. It copies its arguments, and takes a live query as it is now. */
ProfileLookup *profile_lookup_new(Server *server, const Viewer *viewer, const char *query_id);

/* The same for the task's own query, whose work is done. It is shown as finished. */
ProfileLookup *profile_lookup_own(const Task *task);

/*
 * On a paced thread, with no transaction open. Gives as much as the viewer may see, as
 * profile/document.h has it. Another user's query fails as an unknown one does, with ERR_NOT_FOUND.
 */
json_t *profile_lookup_read(ProfileLookup *lookup, GError **error);

void profile_lookup_free(ProfileLookup *lookup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProfileLookup, profile_lookup_free)
