/*
 * Disk space that is held back for the work that ends a shortage: dropping a table must first write
 * the catalog. It is kept in files that have no name, so that a crash leaves nothing behind.
 */
#pragma once

typedef struct Headroom Headroom;

/* Holds some on the file system of each folder, now or once there is room. The list ends in NULL.
 */
Headroom *headroom_new(const char *const *folders);
void headroom_free(Headroom *headroom);

/*
 * Between these, a file system that is nearly full has the space back. Anybody may use it then, so
 * keep it short. They may block, and any number of threads may call them.
 */
void headroom_lend(Headroom *headroom);
void headroom_reclaim(Headroom *headroom);
