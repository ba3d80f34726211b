/* The limits that a session's hive.exec settings put on a write. Unset, they limit nothing. */
#pragma once

#include <jansson.h>

#include "server/variables.h"

/*
 * An object that may have `files`, `partitions` and `dynamic_keys`, each as {most, setting}. For
 * the last, 0 means that every key needs a value in PARTITION, and 1 that some key does.
 */
json_t *write_limits(const Variables *variables);
