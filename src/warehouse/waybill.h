/*
 * What one write does to folders of plain files: the folders that it makes, the files that it adds,
 * and what it replaces. It is a JSON object, which the journal keeps, and all paths in it are real.
 * These block.
 */
#pragma once

#include "base/json.h"
#include "storage/storage.h"

json_t *waybill_new(void);

/* Notes the folder, and those above it in the `data_dirs`, if they are missing. */
void waybill_need_folder(json_t *waybill, const char *folder, const Storage *data_dirs);

/* With a `final` path, the file waits under a hidden name, and takes that one as the write settles.
 */
void waybill_add(json_t *waybill, const char *staged, const char *path, const char *final);

/* A file, a link or a folder. It is not deleted if it has changed by then. */
bool waybill_replace(json_t *waybill, const char *path, GError **error);
bool waybill_replaces_any(const json_t *waybill);

/* Writes the list that veil_land_write takes. */
bool waybill_save_list(const json_t *waybill, const char *list, GError **error);

/* Makes the folders, and puts the files into them. The waybill must be in the journal. */
bool waybill_put(const json_t *waybill, GError **error);

/* Deletes what was replaced, or else takes back what was added. It may be done again. */
bool waybill_settle(const json_t *waybill, bool has_landed, GError **error);
