/* CREATE EXTERNAL TABLE ... AS SELECT over plain files: the table and its files come together. */
#pragma once

#include "server/run/stages.h"

/* For a draft that has its format and its location. */
extern const Stage create_filled[];
