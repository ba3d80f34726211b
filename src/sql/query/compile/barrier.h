/*
 * The engine moves conditions and functions to wherever they are cheapest, so one of a view's
 * reader could meet a row that the view hides, and fail on it. A barrier stops all such moves.
 * What is harmless passes it by another way, as a filter of a scan.
 */
#pragma once

#include "sql/query/compile/compiler.h"

/* Puts the view's query behind a barrier. `fields` are the columns of it that the view shows. */
const char *barrier_around_view(Compiler *compiler, const Table *view, const char *query,
                                const GPtrArray *fields);

/* The engine would apply the keys of a later join or sort to the rows before the query's LIMIT. */
const char *barrier_after_limit(Compiler *compiler, const Relation *query);

/* Whether no value of a column makes the condition fail, or take much time or memory. */
bool barrier_admits(const Compiler *compiler, const json_t *condition);

/* Whether a value of a column may make this node fail, leaving its operands aside. */
bool barrier_step_can_fail(const Compiler *compiler, const json_t *node, const Expr *value);
