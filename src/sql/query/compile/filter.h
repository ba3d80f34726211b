/*
 * Finds the conditions that may also be applied to a scan, so that partitions can be skipped. A
 * field's origins are the scanned columns that a condition on the field restricts in the same way.
 */
#pragma once

#include "sql/query/compile/compiler.h"

GPtrArray *filter_origin(Compiler *compiler, Scan *scan, const char *column);

/* A copy of both lists, either of which may be NULL. */
GPtrArray *filter_inherit(Compiler *compiler, const GPtrArray *first, const GPtrArray *second);

/* `condition` holds for every row of `fields` that counts. Only a harmless one passes a barrier. */
void filter_apply(const GPtrArray *fields, const Expr *condition, bool is_harmless);

/*
 * These come from behind a barrier. If their view can fail on a row, the conditions that avoid the
 * failure would spell out that row, so they skip only whole partitions.
 */
void filter_hide(const GPtrArray *fields, bool can_fail);

/* An outer join fills these with NULLs, so dropping a row may add one. */
void filter_pad(const GPtrArray *fields);

/* A WITH entry is read once for all its uses. Mark its fields when it is defined... */
void filter_mark(const GPtrArray *fields);

/* ...and at a second use, take back the filters that were found since. */
void filter_share(const GPtrArray *fields);

/* Whether the expression reads no columns but these, which are Exprs. */
bool filter_reads_only(const Expr *value, const GPtrArray *columns);
