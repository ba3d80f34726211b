/* OPTIMIZE TABLE. */
#pragma once

#include "sql/write/target.h"

bool optimize_bind(Write *write);
