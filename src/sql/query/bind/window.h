/* What stands in the brackets of OVER. */
#pragma once

#include "sql/query/bind/scope.h"

const Window *window_bind(Binder *binder, const Scope *scope, const json_t *node);
