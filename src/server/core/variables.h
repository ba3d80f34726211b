/*
 * A session's variables. `hivevar:name` is a Hive variable, and any other name is a setting, with
 * or without `hiveconf:`. Names match in any case.
 */
#pragma once

#include <stdint.h>

#include "base/background.h"

#define HIVEVAR_PREFIX "hivevar:"
#define HIVECONF_PREFIX "hiveconf:"

/* The two that routing reads. Clients spell them in several ways, which all come to these. */
#define APPLICATION_VARIABLE HIVEVAR_PREFIX "wmapp"
#define POOL_VARIABLE HIVEVAR_PREFIX "wmpool"
/* A query keeps its own copy of these two while it waits. */
#define MAX_ROUTING_BYTES 1024

typedef struct Variables Variables;

Variables *variables_new(void);

/* With none of its own. `defaults` stand in for those that are not set, and must never change. */
Variables *variables_new_over(const Variables *defaults);

/* It takes constant time, and the copy may go to another thread. */
Variables *variables_copy(const Variables *variables);
void variables_free(Variables *variables);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Variables, variables_free)

/* For the loop: it leaves the freeing of many to `thread`. */
void variables_discard(Variables *variables, Background *thread);

int64_t variables_memory(const Variables *variables);

/* The name under which a variable is kept. */
char *variables_canonical_name(const char *name);

bool variables_set(Variables *variables, const char *name, const char *value, GError **error);

void variables_unset(Variables *variables, const char *name);

/* Sorted, with those of the defaults. The array borrows them. */
GPtrArray *variables_names(const Variables *variables);

/* NULL if it is not set. */
const char *variables_get(const Variables *variables, const char *name);

/* Sets those in a client's configuration map, whose keys may start with `set:`. */
bool variables_configure(Variables *variables, GHashTable *configuration, GError **error);

/* A name from such a map that is still set, and that has a tuning_near_miss; or NULL. */
const char *variables_misspelt(const Variables *variables);

/* Replaces each ${name} that is set. It stops early once the text is longer than `max_bytes`. */
char *variables_substitute(const Variables *variables, const char *text, size_t max_bytes);
