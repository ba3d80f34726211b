/* The functions and casts that translated queries need and the engine lacks. */
#pragma once

#include "exec/worker/runtime/duck.h"

extern const DuckFunctions builtins;
