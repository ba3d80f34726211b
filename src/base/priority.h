/* How the kernel weighs this thread, and those that it starts later, against others on its core. */
#pragma once

#include <stdbool.h>

/*
 * Lowers its priority by `niceness`, and asks for turns of `slice_us`. Since Linux 6.12 a thread
 * with shorter turns often gets the core as it wakes, and not at the next clock tick. An `idle`
 * thread nearly always gives way, and gets almost nothing of a core that another wants.
 */
void priority_set(int niceness, int slice_us, bool idle);

/* That of all work for statements, which lets the event loop have a core at once. */
void priority_lower_for_work(bool idle);

/* The same for a thread that computes for logins. It may be called before each job. */
void priority_lower_for_logins(void);
