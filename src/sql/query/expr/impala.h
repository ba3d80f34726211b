/*
 * The rules in which Impala's literals, operators and casts differ from Hive's. Each is asked once,
 * where Hive's rule starts, and fails as expr.h says.
 */
#pragma once

#include "sql/query/expr/expr.h"

static inline bool impala_rules(const Build *build)
{
    return build->facts.manner.dialect == DIALECT_IMPALA;
}

/* The zone in which a timestamp meets a count of seconds since 1970. */
static inline const char *impala_unix_zone(const Build *build)
{
    return zone_name(build->facts.manner.local_unix_time ? build->facts.zone : zone_utc());
}

/* impala_types.c */

/* A number with no suffix. NULL, with no error, if only a DOUBLE holds it. */
const Expr *impala_number(Build *build, const char *digits);

/* For two primitive types, neither of them VOID. A comparison's rule is also that of a call. */
bool impala_meet(Meeting meeting, DataType a, DataType b, DataType *common);

/* The type in which + - and * work on a number that is no decimal. */
DataType impala_wider(DataType type);

/* impala_cast.c */

/* Whether the cast is not Hive's. */
bool impala_casts(DataType from, DataType to);
const Expr *impala_cast(Build *build, const Expr *value, DataType type);

/* Text on its way to another kind of text. A CHAR takes its padding along. */
const Expr *impala_as_text(Build *build, const Expr *value, DataType type);

/* `date` was read from `text` by a FORMAT. Where that gave NULL, this fails. */
const Expr *impala_read_date(Build *build, const Expr *text, const Expr *date);

/* A time, or NULL outside Impala's years; a decimal, or an error if it has outgrown its type. */
const Expr *impala_in_range(Build *build, const Expr *value);

/* impala_operator.c */

/* As expr_binary and expr_unary, for operands that are not NULL. */
const Expr *impala_binary(Build *build, const char *op, const Expr *left, const Expr *right);
const Expr *impala_negate(Build *build, const Expr *value);

/* + - * / or % on decimals, which fails on an overflow or a divisor of zero. */
const Expr *impala_on_decimals(Build *build, const char *op, const Expr *left, const Expr *right,
                               DataType type);

/* OR and ||, which are one operator that also joins text. */
const Expr *impala_or(Build *build, Exprs operands);

/* False for NaN. NULL if the value never is that. */
const Expr *impala_is_number(Build *build, const Expr *value);

/* With more keys that put NaN first, where the tree has it last. */
SortKeys impala_order(Build *build, SortKeys order);
