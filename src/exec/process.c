#include "exec/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"

/* Enough of a file in /proc for the fields that are read from it. */
#define PROC_PREFIX 512
/* In a thread's stat, counted from the state, which follows the name. */
#define STAT_THREADS_FIELD 17
#define STAT_CPU_FIELD 36

typedef struct {
    pid_t id;
    int stat_fd;
    int schedstat_fd;
} Thread;

static void close_if_open(int fd)
{
    if (fd >= 0)
        close(fd);
}

static void thread_clear(void *thread)
{
    close_if_open(((Thread *)thread)->stat_fd);
    close_if_open(((Thread *)thread)->schedstat_fd);
}

static void process_free(Process *process)
{
    close_if_open(process->pidfd);
    close_if_open(process->socket);
    close_if_open(process->statm_fd);
    if (process->page != MAP_FAILED)
        munmap(process->page, sizeof(CounterPage));
    g_array_unref(process->threads);
    g_free(process);
}

/* Its own process group keeps a terminal's Ctrl-C and Ctrl-Z for the server alone. */
static int spawn(pid_t *pid, char *const *argv, int socket, int page_fd, int tickets)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, LINK_SOCKET_FD);
    posix_spawn_file_actions_adddup2(&files, page_fd, LINK_PAGE_FD);
    if (tickets >= 0)
        posix_spawn_file_actions_adddup2(&files, tickets, PROCESS_TICKETS_FD);
    posix_spawn_file_actions_addclosefrom_np(&files, PROCESS_TICKETS_FD + (tickets >= 0));
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int fault = posix_spawn(pid, argv[0], &files, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return fault;
}

/* Returns 0 or an errno. */
static int start(Process *process, char *const *argv, int tickets)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;
    process->socket = ends[0];
    fcntl(process->socket, F_SETFL, O_NONBLOCK);
    int page_fd = memfd_create("counters", MFD_CLOEXEC);
    if (page_fd >= 0 && ftruncate(page_fd, sizeof(CounterPage)) == 0)
        process->page =
            mmap(NULL, sizeof(CounterPage), PROT_READ | PROT_WRITE, MAP_SHARED, page_fd, 0);
    int fault =
        process->page == MAP_FAILED ? errno : spawn(&process->pid, argv, ends[1], page_fd, tickets);
    close_if_open(page_fd);
    close(ends[1]);
    if (fault)
        return fault;

    /* The pid cannot have been reused, as the child has not been reaped. */
    process->pidfd = pidfd_open(process->pid, 0);
    if (process->pidfd < 0) {
        /* It cannot be signalled, but it exits at the end of its input. */
        fault = errno;
        shutdown(process->socket, SHUT_RDWR);
        waitpid(process->pid, NULL, 0);
    }
    return fault;
}

Process *process_spawn(char *const *argv, int tickets, GError **error)
{
    Process *process = g_new(Process, 1);
    *process = (Process){.pidfd = -1, .socket = -1, .statm_fd = -1, .page = MAP_FAILED};
    process->threads = g_array_new(FALSE, FALSE, sizeof(Thread));
    g_array_set_clear_func(process->threads, thread_clear);
    int fault = start(process, argv, tickets);
    if (fault) {
        error_set(error, ERR_INTERNAL, "%s: %s", argv[0], g_strerror(fault));
        process_free(process);
        return NULL;
    }
    g_autofree char *statm = g_strdup_printf("/proc/%d/statm", process->pid);
    process->statm_fd = open(statm, O_RDONLY | O_CLOEXEC);
    clock_getcpuclockid(process->pid, &process->cpu_clock);
    return process;
}

void process_kill(Process *process)
{
    pidfd_send_signal(process->pidfd, SIGKILL, NULL, 0);
}

char *process_reap(Process *process)
{
    siginfo_t end = {0};
    TEMP_FAILURE_RETRY(waitid(P_PIDFD, (id_t)process->pidfd, &end, WEXITED));
    process_free(process);
    if (end.si_code == CLD_EXITED)
        return g_strdup_printf("exit status %d", end.si_status);
    return g_strdup_printf("signal %d, %s", end.si_status, g_strsignal(end.si_status));
}

static int open_of_thread(const char *folder, const char *thread, const char *file)
{
    g_autofree char *path = g_build_filename(folder, thread, file, NULL);
    return open(path, O_RDONLY | O_CLOEXEC);
}

void process_survey(Process *process)
{
    g_autofree char *folder = g_strdup_printf("/proc/%d/task", process->pid);
    g_autoptr(GDir) tasks = g_dir_open(folder, 0, NULL);
    for (const char *name; tasks && (name = g_dir_read_name(tasks));) {
        Thread thread = {(pid_t)g_ascii_strtoll(name, NULL, 10),
                         open_of_thread(folder, name, "stat"),
                         open_of_thread(folder, name, "schedstat")};
        g_array_append_val(process->threads, thread);
    }
}

static void read_prefix(int fd, char text[PROC_PREFIX])
{
    ssize_t length = pread(fd, text, PROC_PREFIX - 1, 0);
    text[MAX(length, 0)] = '\0';
}

/* `name_end` is the bracket before a thread's state. -1 if it is NULL, or the field is missing. */
static int64_t stat_field(const char *name_end, int index)
{
    const char *field = name_end;
    for (int skipped = 0; field && skipped <= index; skipped++)
        field = strchr(field + 1, ' ');
    return field ? g_ascii_strtoll(field, NULL, 10) : -1;
}

static void set_cpus(const Process *process, const cpu_set_t *allowed)
{
    for (guint i = 0; i < process->threads->len; i++)
        sched_setaffinity(g_array_index(process->threads, Thread, i).id, sizeof *allowed, allowed);
}

/* A scan of text may start threads, and they must keep to the same CPUs as the others. */
static void note_new_threads(Process *process)
{
    char text[PROC_PREFIX] = "";
    if (process->threads->len)
        read_prefix(g_array_index(process->threads, Thread, 0).stat_fd, text);
    int64_t count = stat_field(strrchr(text, ')'), STAT_THREADS_FIELD);
    /* The id of a thread that has ended may pass to another process. */
    if (count < 0 || count == process->threads->len)
        return;
    g_array_set_size(process->threads, 0);
    process_survey(process);
    cpu_set_t allowed;
    if (sched_getaffinity(process->pid, sizeof allowed, &allowed) == 0)
        set_cpus(process, &allowed);
}

static void drop_cpus(cpu_set_t *allowed, const cpu_set_t *unwanted, int keep)
{
    for (int cpu = 0; cpu < CPU_SETSIZE && CPU_COUNT(allowed) > keep; cpu++)
        if (CPU_ISSET(cpu, unwanted))
            CPU_CLR(cpu, allowed);
}

/* The kernel would take milliseconds to move another query's thread out of the way. */
static void confine(Process *process, int cores, const cpu_set_t *taken)
{
    cpu_set_t allowed;
    if ((!cores && !process->confined) || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    if (cores) {
        drop_cpus(&allowed, taken, cores);
        drop_cpus(&allowed, &allowed, cores);
    }
    note_new_threads(process);
    set_cpus(process, &allowed);
    process->confined = cores > 0;
}

void process_enforce_pause(Process *process)
{
    if (!process->paused || process->stopped || process->page->holds)
        return;
    pidfd_send_signal(process->pidfd, SIGSTOP, NULL, 0);
    process->stopped = true;
    process->stopped_at = g_get_monotonic_time();
}

static void resume(Process *process)
{
    process->page->paused = false;
    syscall(SYS_futex, &process->page->paused, FUTEX_WAKE, INT_MAX);
    if (process->stopped) {
        process->page->stopped_us += g_get_monotonic_time() - process->stopped_at;
        pidfd_send_signal(process->pidfd, SIGCONT, NULL, 0);
    }
    process->stopped = false;
}

void process_set_cores(Process *process, int cores, const cpu_set_t *taken)
{
    if (cores)
        confine(process, taken ? cores : 0, taken);
    if (process->paused && cores)
        resume(process);
    process->page->paused = process->paused = !cores;
    process_enforce_pause(process);
}

int64_t process_cpu_us(const Process *process)
{
    struct timespec used = {0};
    clock_gettime(process->cpu_clock, &used);
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

int64_t process_memory(const Process *process)
{
    char text[PROC_PREFIX];
    read_prefix(process->statm_fd, text);
    char *field = text;
    g_ascii_strtoll(field, &field, 10);
    int64_t resident = g_ascii_strtoll(field, &field, 10);
    int64_t shared = g_ascii_strtoll(field, &field, 10);
    return (resident - shared) * sysconf(_SC_PAGESIZE);
}

int process_runnable_threads(Process *process)
{
    int runnable = 0;
    note_new_threads(process);
    CPU_ZERO(&process->last_cpus);
    for (guint i = process->page->dozes ? 1 : 0; i < process->threads->len; i++) {
        char text[PROC_PREFIX];
        read_prefix(g_array_index(process->threads, Thread, i).stat_fd, text);
        const char *running = strstr(text, ") R ");
        int64_t cpu = stat_field(running, STAT_CPU_FIELD);
        runnable += running != NULL;
        if (cpu >= 0)
            CPU_SET(cpu, &process->last_cpus);
    }
    return runnable;
}

int64_t process_waited_us(const Process *process)
{
    int64_t waited_ns = 0;
    for (guint i = 0; i < process->threads->len; i++) {
        char text[PROC_PREFIX];
        read_prefix(g_array_index(process->threads, Thread, i).schedstat_fd, text);
        char *after_run_time = text;
        g_ascii_strtoll(text, &after_run_time, 10);
        waited_ns += g_ascii_strtoll(after_run_time, NULL, 10);
    }
    return waited_ns / 1000;
}
