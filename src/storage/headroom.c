#include "storage/headroom.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/units.h"

#define MAX_HEADROOM (32 * MIB)
#define SMALL_DISK_DIVISOR 8
/* A disk can run out of inodes too, and a commit makes a few files. */
#define FILES 8
#define RETRY_US G_TIME_SPAN_SECOND

typedef struct {
    int descriptor; /* negative while it has no file */
    int64_t size;
} Placeholder;

typedef struct {
    char *folder;
    dev_t device;
    int64_t size; /* that is wanted */
    int64_t block_size;
    Placeholder files[FILES];
} Disk;

struct Headroom {
    GMutex lock;
    GCond changed;
    GArray *disks;
    int borrowers;
    bool is_whole;
    bool is_closing;
    GThread *keeper;
};

static Disk *disk_at(const Headroom *headroom, guint index)
{
    return &g_array_index(headroom->disks, Disk, index);
}

static int open_nameless(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, ".headroom-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

/* Takes as much as there is. */
static bool grow(Placeholder *file, const Disk *disk)
{
    int64_t wanted = disk->size / FILES;
    if (file->descriptor < 0 && (file->descriptor = open_nameless(disk->folder)) < 0)
        return false;
    for (int64_t step = wanted - file->size; file->size < wanted;) {
        step = MIN(step, wanted - file->size);
        if (posix_fallocate(file->descriptor, file->size, step) == 0)
            file->size += step;
        else if ((step /= 2) < disk->block_size)
            return false;
    }
    return true;
}

static void take_all(Headroom *headroom)
{
    headroom->is_whole = true;
    for (guint i = 0; i < headroom->disks->len; i++)
        for (int k = 0; k < FILES; k++)
            headroom->is_whole &= grow(&disk_at(headroom, i)->files[k], disk_at(headroom, i));
}

/* A child that is between fork and exec has the descriptor too, so closing may free nothing yet. */
static void give_up(Disk *disk)
{
    for (Placeholder *file = disk->files; file < disk->files + FILES; file++) {
        if (file->descriptor >= 0 && ftruncate(file->descriptor, 0) == 0) {
            close(file->descriptor);
            *file = (Placeholder){.descriptor = -1};
        }
    }
}

static void disk_clear(void *data)
{
    Disk *disk = data;
    give_up(disk);
    g_free(disk->folder);
}

static void *keep(void *data)
{
    Headroom *headroom = data;
    g_mutex_lock(&headroom->lock);
    while (!headroom->is_closing) {
        if (headroom->is_whole || headroom->borrowers)
            g_cond_wait(&headroom->changed, &headroom->lock);
        else if (!g_cond_wait_until(&headroom->changed, &headroom->lock,
                                    g_get_monotonic_time() + RETRY_US) &&
                 !headroom->borrowers)
            take_all(headroom);
    }
    g_mutex_unlock(&headroom->lock);
    return NULL;
}

static void add_disk(Headroom *headroom, const char *folder)
{
    struct stat status;
    struct statvfs space;
    if (stat(folder, &status) != 0 || statvfs(folder, &space) != 0)
        return;
    for (guint i = 0; i < headroom->disks->len; i++)
        if (disk_at(headroom, i)->device == status.st_dev)
            return;
    Disk disk = {
        .folder = g_strdup(folder),
        .device = status.st_dev,
        .size = MIN((int64_t)(space.f_blocks * space.f_frsize / SMALL_DISK_DIVISOR), MAX_HEADROOM),
        .block_size = (int64_t)space.f_frsize,
    };
    for (int k = 0; k < FILES; k++)
        disk.files[k].descriptor = -1;
    g_array_append_val(headroom->disks, disk);
}

Headroom *headroom_new(const char *const *folders)
{
    Headroom *headroom = g_new0(Headroom, 1);
    g_mutex_init(&headroom->lock);
    g_cond_init(&headroom->changed);
    headroom->disks = g_array_new(FALSE, FALSE, sizeof(Disk));
    g_array_set_clear_func(headroom->disks, disk_clear);
    for (; *folders; folders++)
        add_disk(headroom, *folders);
    take_all(headroom);
    headroom->keeper = g_thread_new("headroom", keep, headroom);
    return headroom;
}

void headroom_free(Headroom *headroom)
{
    g_mutex_lock(&headroom->lock);
    headroom->is_closing = true;
    g_cond_signal(&headroom->changed);
    g_mutex_unlock(&headroom->lock);
    g_thread_join(headroom->keeper);
    g_array_unref(headroom->disks);
    g_cond_clear(&headroom->changed);
    g_mutex_clear(&headroom->lock);
    g_free(headroom);
}

/* Some file systems have no fixed number of inodes, and report none at all. */
static bool is_nearly_full(const Disk *disk)
{
    struct statvfs space;
    return statvfs(disk->folder, &space) == 0 &&
           ((int64_t)(space.f_bavail * space.f_frsize) < disk->size ||
            (space.f_files && space.f_favail < FILES));
}

void headroom_lend(Headroom *headroom)
{
    g_mutex_lock(&headroom->lock);
    headroom->borrowers++;
    for (guint i = 0; i < headroom->disks->len; i++) {
        if (is_nearly_full(disk_at(headroom, i))) {
            give_up(disk_at(headroom, i));
            headroom->is_whole = false;
        }
    }
    g_mutex_unlock(&headroom->lock);
}

void headroom_reclaim(Headroom *headroom)
{
    g_mutex_lock(&headroom->lock);
    if (!--headroom->borrowers && !headroom->is_whole) {
        take_all(headroom);
        g_cond_signal(&headroom->changed);
    }
    g_mutex_unlock(&headroom->lock);
}
