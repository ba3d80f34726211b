/* Nested values, made anew member by member. */
#pragma once

#include "sql/query/expr/expr.h"

typedef const Expr *MemberRule(Build *build, const Expr *member, DataType type);

/*
 * `value` as the nested `type`, which has the same kind and as many members. Each member is what
 * `rule` makes of it, given the type of its fellow.
 */
const Expr *members_convert(Build *build, const Expr *value, DataType type, MemberRule *rule);
