/* Two sources joined, by ON, by USING or by nothing. */
#pragma once

#include "sql/query/bind/scope.h"

Relation *join_bind(Binder *binder, const Scope *outer, const json_t *node, const Relation *left,
                    const Relation *right);
