/* Judges what was written for the fence around a view, which rewrite/fence.h describes. */
#pragma once

#include "sql/query/compile/compiler.h"

/* Whether no value of a column makes the condition fail, or take much time or memory. */
bool barrier_admits(const Compiler *compiler, const json_t *condition);

/* Whether a value of a column may make this node fail, leaving its operands aside. */
bool barrier_step_can_fail(const Compiler *compiler, const json_t *node, const Expr *value);
