/* Judges what was written for the barrier around a view, which rewrite/barrier.h describes. */
#pragma once

#include "sql/query/bind/binder.h"

/* Whether no value of a column makes the condition fail, or take much time or memory. */
bool hazard_is_absent(const Binder *binder, const json_t *condition);

/* Whether a value of a column may make this node fail, leaving its operands aside. */
bool hazard_can_fail(const Binder *binder, const json_t *node, const Expr *value);

/* Whether the session's time zone may bear on this step. */
bool hazard_is_timed(const json_t *node, const Expr *value);
