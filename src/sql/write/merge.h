/* MERGE INTO. */
#pragma once

#include "sql/write/target.h"

bool merge_bind(Write *write);
