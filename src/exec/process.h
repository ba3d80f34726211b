/* One child process, as the kernel sees it: started, paused, confined, measured and reaped. */
#pragma once

#include <glib.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

#include "exec/link.h"

typedef struct {
    pid_t pid;
    int pidfd;  /* readable once it has exited */
    int socket; /* does not block */
    CounterPage *page;
    clockid_t cpu_clock;
    int statm_fd;
    GArray *threads;
    cpu_set_t last_cpus; /* where its runnable threads were when last counted */
    bool confined;
    bool paused;
    bool stopped; /* by a signal, which comes later than the pause if it has holds */
    int64_t stopped_at;
} Process;

/* Where a child has the socket of storage/remote/tickets.h. */
#define PROCESS_TICKETS_FD (LINK_PAGE_FD + 1)

/*
 * Call it from a thread that lives as long as the server: the child dies with that thread.
 * `tickets` may be -1.
 */
Process *process_spawn(char *const *argv, int tickets, GError **error);

void process_kill(Process *process);

/* Waits for it to exit, frees it, and says how it ended. */
char *process_reap(Process *process);

/* Notes its threads. Those that it starts later are noted when it is next counted or confined. */
void process_survey(Process *process);

/* 0 pauses it. With `taken` it is confined, to other CPUs if it can be; with NULL it is not. */
void process_set_cores(Process *process, int cores, const cpu_set_t *taken);

/* Stops a paused process whose holds have since ended. Only their own threads stop themselves. */
void process_enforce_pause(Process *process);

int64_t process_cpu_us(const Process *process);

/* Resident bytes that it shares with no other process. */
int64_t process_memory(const Process *process);

int process_runnable_threads(Process *process);

/* How long its present threads have waited for a core, in all. */
int64_t process_waited_us(const Process *process);
