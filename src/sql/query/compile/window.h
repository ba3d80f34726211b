/* What stands in the brackets of OVER. */
#pragma once

#include "sql/query/compile/scope.h"

const Window *window_compile(Compiler *compiler, const Scope *scope, const json_t *node);
