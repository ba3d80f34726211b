/* The rows of the files that LOAD DATA reads. */
#pragma once

#include "exec/worker/runtime/runner.h"
#include "table/write_spec.h"

/*
 * The relation of the spec's one scan, whose table has the INPATH for its location. If the files
 * are to be moved, *to_move is set to a new object with the stamp of each, also after a failure.
 */
char *load_relation(const Runner *runner, const Table *source, const WriteSpec *spec,
                    json_t **to_move, GError **error);
