/* LOAD DATA, which is an INSERT from a table that stands for the files. */
#pragma once

#include "sql/write/target.h"

bool load_bind(Write *write);
