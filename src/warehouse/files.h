/* Putting files into tables' folders so that they outlast a crash, and removing them. These block.
 */
#pragma once

#include "store/strays.h"
#include "table/claims.h"

#define DATA_FOLDER "data"
#define METADATA_FOLDER "metadata"

/* The client may have no right to know the other table, so only the log names it. */
#define SPARED_NOTICE "Files in %s stay, as another table or partition needs them"
#define SPARED_LOG_LINE "Files in %s stay, as %s needs them"

/* Makes a folder and its parents, unless it is there. It refuses a link. */
bool files_make_folder(const char *path, GError **error);

/* For a file that is synced. To another file system it is copied. */
bool files_move(const char *from, const char *to, GError **error);

/* As claims_remove_rest. The files of a stray with a tag go whatever the claims. */
bool files_remove(const Stray *stray, const Claims *claims, const char **owner, GError **error);
