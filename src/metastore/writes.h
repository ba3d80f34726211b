/* Which of a transactional table's writes have committed, as the metastore says at one moment. */
#pragma once

#include "table/acid.h"

/* The caller clears *writes, whatever the result. It blocks. */
bool metastore_valid_writes(const Table *table, ValidWrites *writes, GError **error);
