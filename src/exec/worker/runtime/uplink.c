#include "exec/worker/runtime/uplink.h"

#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/iowait.h"

/* Each write wakes the server, so a query's last few rows go out with its DONE. */
#define MAX_HELD_BYTES 16384

static CounterPage *page;
static char held[MAX_HELD_BYTES];
static size_t held_length;
static int supply = -1;

/* If the server died before this, the socket is closed, and the first frame ends the process. */
bool uplink_open(GError **error)
{
    void *mapped =
        mmap(NULL, sizeof(CounterPage), PROT_READ | PROT_WRITE, MAP_SHARED, LINK_PAGE_FD, 0);
    if (mapped == MAP_FAILED || prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return error_set(error, ERR_INTERNAL, "Only penstockd can start this program");
    page = mapped;
    iowait_set_clock((IoWaitClock){&page->stopped_us, &page->metrics[METRIC_IO_US]});
    return true;
}

static void transfer(void *bytes, size_t length, bool sending)
{
    if (!(sending ? link_send(LINK_SOCKET_FD, bytes, length)
                  : link_receive(LINK_SOCKET_FD, bytes, length)))
        _exit(EXIT_SUCCESS);
}

void uplink_flush(void)
{
    transfer(held, held_length, true);
    held_length = 0;
}

static void put(const void *bytes, size_t length)
{
    if (length > sizeof held - held_length)
        uplink_flush();
    if (length > sizeof held) {
        transfer((void *)bytes, length, true);
        return;
    }
    memcpy(held + held_length, bytes, length);
    held_length += length;
}

static void send_frame(FrameType type, const void *payload, size_t length)
{
    FrameHeader header = {type, (uint32_t)length};
    put(&header, sizeof header);
    put(payload, length);
    if (type != FRAME_ROWS)
        uplink_flush();
}

static void await_request(FrameHeader *header)
{
    if (supply >= 0)
        close(supply);
    supply = -1;
    do {
        if (!link_receive_header(LINK_SOCKET_FD, header, &supply))
            _exit(EXIT_SUCCESS);
    } while (header->type == FRAME_SUPPLY);
}

int uplink_supply(void)
{
    return supply;
}

JobRequest *uplink_next_request(GError **error)
{
    send_frame(FRAME_READY, "", 0);
    FrameHeader header;
    await_request(&header);
    page->took_request = true;
    g_autofree char *text = g_malloc(header.length);
    transfer(text, header.length, false);
    return job_request_decode(text, header.length, error);
}

void uplink_decline(void)
{
    page->took_request = false;
    send_frame(FRAME_STALE, "", 0);
    for (;;)
        pause();
}

void uplink_send_rows(GBytes *packed)
{
    send_frame(FRAME_ROWS, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
}

static void send_reply(FrameType type, const JobReply *reply)
{
    g_autoptr(GBytes) encoded = job_reply_encode(reply);
    send_frame(type, g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded));
}

void uplink_send_columns(GPtrArray *columns)
{
    g_autoptr(JobReply) reply = job_reply_columns(g_ptr_array_ref(columns));
    send_reply(FRAME_COLUMNS, reply);
}

void uplink_send_done(const JobReply *reply, bool spent)
{
    page->spent = spent;
    send_reply(FRAME_DONE, reply);
}

void uplink_release(void)
{
    page->holds--;
    while (page->paused)
        syscall(SYS_futex, &page->paused, FUTEX_WAIT, true, NULL);
}

void uplink_hold(void)
{
    for (page->holds++; page->paused; page->holds++)
        uplink_release();
}

void uplink_doze(int64_t microseconds)
{
    page->dozes = true;
    g_usleep((gulong)microseconds);
    page->dozes = false;
}

bool uplink_is_cancelled(void)
{
    return page && page->cancelled;
}

void uplink_lack_spill_dir(void)
{
    page->lacks_spill_dir = true;
}

void uplink_name_remote(const char *id)
{
    g_strlcpy(page->remote_id, id, sizeof page->remote_id);
}

void uplink_count(Metric metric, int64_t amount)
{
    if (page)
        page->metrics[metric] += amount;
}

int64_t uplink_metric(Metric metric)
{
    return page->metrics[metric];
}

JobTrace *uplink_trace(void)
{
    return &page->trace;
}

Valve *uplink_valve(IoDirection direction)
{
    return &page->valves[direction];
}
