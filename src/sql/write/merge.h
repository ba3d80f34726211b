/* MERGE INTO. */
#pragma once

#include "sql/write/target.h"

bool merge_compile(Write *write);
