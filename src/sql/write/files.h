/* The statements that move whole files' rows: LOAD DATA and OPTIMIZE. */
#pragma once

#include "sql/write/target.h"

bool files_bind_load(Write *write);
bool files_bind_optimize(Write *write);
