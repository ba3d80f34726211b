/*
 * Hive's order of arrays, maps and structs, as pieces of templates. It differs from the engine's
 * in two ways: a NULL member comes first, and maps go by size and then by their sorted entries.
 */
#pragma once

#include "sql/query/expr/expr.h"

/* What the engine orders as Hive orders `value`, which is written many times. It is never NULL. */
const char *ordering_key(Build *build, DataType type, const char *value);

/* Whether the engine tells equal values of the type apart, as it does by the order of a map. */
bool ordering_needed_for_equality(DataType type);

/* The first position of `sought` in `array`, from 1, or NULL. */
const char *ordering_position(Build *build, DataType element, const char *array,
                              const char *sought);
