/*
 * The copy goes to a scratch file first, so that a slow client cannot keep the database's log from
 * being emptied. The file then feeds the spool.
 */
#include "server/statement/backup.h"

#include "base/error.h"
#include "base/log.h"
#include "exec/scratch.h"
#include "store/copy.h"

typedef struct {
    StoreDump *dump;
    GBytes *packed;           /* a row with the next chunk; NULL at the end of the file */
    struct event *idle_timer; /* NULL unless it is sending */
} Backup;

/* It has a connection of its own, and is a read so that its pauses are bounded like the others'. */
static bool copy(Task *task, Store *store G_GNUC_UNUSED, GError **error)
{
    Backup *backup = task->state;
    g_autofree char *pattern =
        g_build_filename(task->server->scratch_dir, SCRATCH_PREFIX "backup-XXXXXX", NULL);
    backup->dump = store_dump_new(task->server->state_dir, pattern, error);
    return backup->dump != NULL;
}

static bool read_chunk(Task *task, GError **error)
{
    Backup *backup = task->state;
    g_autoptr(GBytes) chunk = store_dump_read(backup->dump, error);
    if (chunk && g_bytes_get_size(chunk)) {
        batch_add_bytes(&task->rows->columns[0], g_bytes_get_data(chunk, NULL),
                        g_bytes_get_size(chunk));
        backup->packed = batch_pack(task->rows);
    }
    return chunk != NULL;
}

static void remove_dump(void *dump)
{
    store_dump_free(dump);
}

static void on_idle(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Task *task = data;
    error_set(&task->error, ERR_LIMIT,
              "The backup's client fetched nothing for the result_idle_timeout");
    stages_resume(task);
}

static bool begin(Task *task, GError **error G_GNUC_UNUSED)
{
    Backup *backup = task->state;
    task_audit(task, "BACKUP", NULL);
    log_info("Backup, by %s", task->session->user);
    backup->idle_timer = evtimer_new(task->server->loop, on_idle, task);
    task_set_columns(task, "chunk binary");
    task_publish_columns(task);
    return true;
}

static bool wait_for_room(Task *task)
{
    const Backup *backup = task->state;
    Spool *spool = task->operation->spool;
    struct timeval delay = timeval_from_us(task->server->settings->result_idle_timeout * 1000);
    if (spool_limit_reached(spool))
        evtimer_add(backup->idle_timer, &delay);
    else
        evtimer_del(backup->idle_timer);
    return !spool_ask_for_room(spool);
}

static void look_for_room(Task *task)
{
    if (!wait_for_room(task))
        stages_resume(task);
}

static void stop_sending(Task *task, const GError *error)
{
    Backup *backup = task->state;
    if (error && backup->idle_timer)
        log_warning("The backup for %s failed: %s", task->session->user, error->message);
    g_clear_pointer(&backup->idle_timer, event_free);
}

static void stop_during_step(Task *task, const GError *error)
{
    stop_sending(task, error);
    operation_end(task->operation, error);
}

static bool send_chunk(Task *task, GError **error);

static const Stage each_step[] = {
    {.waits = wait_for_room, .on_spool_change = look_for_room},
    {.on_thread = read_chunk, .stop = stop_during_step},
    {.on_loop = send_chunk},
    {0},
};

static bool send_chunk(Task *task, GError **error G_GNUC_UNUSED)
{
    Backup *backup = task->state;
    g_autoptr(GBytes) packed = g_steal_pointer(&backup->packed);
    if (!packed)
        return true;
    operation_add_rows(task->operation, packed);
    stages_jump(task, each_step);
    return true;
}

static void end(Task *task)
{
    Backup *backup = task->state;
    stop_sending(task, task->operation->error ? task->operation->error : task->error);
    g_clear_pointer(&backup->packed, g_bytes_unref);
    if (!backup->dump)
        return;
    g_autoptr(Sponsor) sponsor = stages_sponsor(task);
    sponsor->run(sponsor, task->server->lane, remove_dump, NULL, backup->dump);
}

const StatementType backup_statement = {
    .stages = (const Stage[]){{.on_loop = begin},
                              {.reads_catalog = copy, .stop = stop_during_step},
                              {.include = each_step},
                              {0}},
    .scope = SCOPE_RECORDS,
    .admin_only = "back up the sys database",
    .state_size = sizeof(Backup),
    .end = end,
};
