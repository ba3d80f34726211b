/* Gives freed memory back to the system, which the allocator does only at the end of its heaps. */
#pragma once

#include <event2/event.h>

/* Runs the loop until it is broken, and trims the heaps after work. An idle server stays asleep. */
void reclaim_while_dispatching(struct event_base *loop);
