/* Conversions of literals, done while translating so that the engine sees plain constants. */
#pragma once

#include "sql/query/expr/expr.h"

const Expr *literal_timestamp(Build *build, int64_t micros);

/* The result of CAST, or NULL if `value` is no literal or the engine has to work it out. */
const Expr *literal_cast(Build *build, const Expr *value, DataType type);

/* The same number as an integer or a decimal of `type`, or NULL if that cannot hold it exactly. */
const Expr *literal_fit(Build *build, const Expr *value, DataType type);

/* NULL unless `value` is a literal number whose type holds the result. */
const Expr *literal_negate(Build *build, const Expr *value);
