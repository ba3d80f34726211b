/* The statements that move whole files' rows: LOAD DATA and OPTIMIZE. */
#pragma once

#include "sql/write/target.h"

bool files_compile_load(Write *write);
bool files_compile_optimize(Write *write);
