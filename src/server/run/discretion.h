/* What the machine withholds of any statement whose user is restricted on one of its tables. */
#pragma once

#include "server/run/task.h"

/* Between stages. From the first such table on, its query withholds its amounts. */
void discretion_note(const Task *task);

/* At its end. An error that names a file of such a table gives way to one that names the table. */
void discretion_screen_error(Task *task);
