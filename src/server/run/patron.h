/* Tells the engine whose work a task's job is. */
#pragma once

#include "exec/engine.h"

/* For JobEvents, where the owner is a Task. */
Patron patron_of(void *task);
