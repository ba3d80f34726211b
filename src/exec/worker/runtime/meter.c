/* This file defines the calls that read and write, so the C library's headers must not wrap them.
 */
#undef _FORTIFY_SOURCE

#include "exec/worker/runtime/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/iowait.h"
#include "base/units.h"
#include "exec/worker/runtime/uplink.h"

#define RESET_PEAK "5"

static atomic_bool is_measuring; /* a query is under way */
static char *spill_prefix;
static char *staging_prefix;
static int status_fd = -1;
static int clear_refs_fd = -1;

void meter_open(const char *spill_dir, const char *staging_dir)
{
    status_fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    clear_refs_fd = open("/proc/self/clear_refs", O_WRONLY | O_CLOEXEC);
    spill_prefix = g_strconcat(spill_dir, "/", NULL);
    staging_prefix = staging_dir ? g_strconcat(staging_dir, "/", NULL) : NULL;
}

static bool lies_under(int fd, const char *prefix)
{
    char link[32];
    char target[PATH_MAX];
    size_t length = MIN(strlen(prefix), sizeof target);
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return readlink(link, target, length) == (ssize_t)length && memcmp(target, prefix, length) == 0;
}

static bool is_spill_file(int fd)
{
    return lies_under(fd, spill_prefix);
}

/* Most reads find all their bytes in memory, and those are spared the cost of being timed. */
static ssize_t move_piece(long call, int fd, const char *buffer, size_t size, off_t offset)
{
    if (call == SYS_pread64 && offset >= 0 &&
        preadv2(fd, &(struct iovec){(char *)buffer, size}, 1, offset, RWF_NOWAIT) == (ssize_t)size)
        return (ssize_t)size;
    g_auto(IoWait) wait = iowait_begin();
    return syscall(call, fd, buffer, size, offset);
}

/*
 * Makes one of the four calls below in as many pieces as the pool's rate needs, and counts each
 * towards `metric`, which may be METRIC_NONE. The calls that take no offset ignore it.
 */
static ssize_t transfer(long call, int fd, const char *buffer, size_t size, off_t offset,
                        Metric metric)
{
    Valve *valve = uplink_valve(call == SYS_read || call == SYS_pread64 ? IO_READ : IO_WRITE);
    size_t done = 0;
    while (done < size) {
        size_t piece = valve_take(valve, size - done);
        if (!piece) {
            errno = ECANCELED;
            return -1;
        }
        ssize_t count = move_piece(call, fd, buffer + done, piece, offset + (off_t)done);
        valve_return(valve, piece - (size_t)MAX(count, 0));
        if (count < 0 && !done)
            return -1;
        if (count > 0 && metric != METRIC_NONE)
            uplink_count(metric, count);
        done += (size_t)MAX(count, 0);
        if (count < (ssize_t)piece)
            break;
    }
    return (ssize_t)done;
}

bool meter_admit_read(size_t bytes)
{
    for (size_t piece = 0; is_measuring && bytes; bytes -= piece) {
        if (!(piece = valve_take(uplink_valve(IO_READ), bytes)))
            return false;
        uplink_count(METRIC_BYTES_READ, (int64_t)piece);
    }
    return true;
}

/* A spill that is read back is no input. */
static Metric metric_of_reading(int fd)
{
    return uplink_metric(METRIC_SPILLED_BYTES) && is_spill_file(fd) ? METRIC_NONE
                                                                    : METRIC_BYTES_READ;
}

/* The engine does its file I/O with these calls, and a program's own come before the C library's.
 */
ssize_t pread(int fd, void *buffer, size_t size, off_t offset)
{
    return is_measuring ? transfer(SYS_pread64, fd, buffer, size, offset, metric_of_reading(fd))
                        : syscall(SYS_pread64, fd, buffer, size, offset);
}

/* Text is read in sequence. Sockets and the files of /proc have no size. */
ssize_t read(int fd, void *buffer, size_t size)
{
    struct stat status;
    return is_measuring && fstat(fd, &status) == 0 && status.st_size > 0
               ? transfer(SYS_read, fd, buffer, size, 0, metric_of_reading(fd))
               : syscall(SYS_read, fd, buffer, size);
}

ssize_t pwrite(int fd, const void *buffer, size_t size, off_t offset)
{
    return is_measuring ? transfer(SYS_pwrite64, fd, buffer, size, offset,
                                   is_spill_file(fd) ? METRIC_SPILLED_BYTES : METRIC_NONE)
                        : syscall(SYS_pwrite64, fd, buffer, size, offset);
}

/* Parquet is written in sequence, so a file is counted at its first bytes. */
ssize_t write(int fd, const void *buffer, size_t size)
{
    if (!is_measuring || !staging_prefix || fd <= LINK_PAGE_FD || !lies_under(fd, staging_prefix))
        return syscall(SYS_write, fd, buffer, size);
    if (size && lseek(fd, 0, SEEK_CUR) == 0)
        uplink_count(METRIC_CREATED_FILES, 1);
    return transfer(SYS_write, fd, buffer, size, 0, METRIC_BYTES_WRITTEN);
}

static int64_t field_bytes(const char *status, const char *name)
{
    const char *field = strstr(status, name);
    return field ? g_ascii_strtoll(field + strlen(name), NULL, 10) * KIB : 0;
}

/* A field of the process's status, less the memory that it shares. */
static int64_t private_part(const char *name)
{
    char status[4096] = "";
    syscall(SYS_pread64, status_fd, status, sizeof status - 1, (off_t)0);
    return field_bytes(status, name) - field_bytes(status, "RssFile:") -
           field_bytes(status, "RssShmem:");
}

int64_t meter_memory(void)
{
    return private_part("VmRSS:");
}

void meter_begin_query(void)
{
    if (clear_refs_fd >= 0 && write(clear_refs_fd, RESET_PEAK, strlen(RESET_PEAK)) < 0)
        clear_refs_fd = -1;
    is_measuring = spill_prefix != NULL;
}

/* The server's samples can miss the peak. Where it cannot be reset, they are all there is. */
void meter_end_query(void)
{
    is_measuring = false;
    if (clear_refs_fd >= 0)
        uplink_count(METRIC_PEAK_MEMORY, private_part("VmHWM:"));
}
