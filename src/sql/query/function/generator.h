/* The typing of the functions that give rows. Each makes an array of structs. */
#pragma once

#include "sql/query/function/table.h"

Typing generator_explode;
Typing generator_posexplode;
Typing generator_inline;
Typing generator_stack;
Typing generator_tuple;
Typing generator_replicate;
