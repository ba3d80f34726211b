/*
 * What one query must not see in tables of plain files: the files of writes that had not landed
 * when it began, and those that earlier writes have replaced and not yet deleted.
 *
 * A veil is a JSON object that never changes. It knows a write's files by the tag that starts their
 * names, which has the server's run and the write's serial number in that run.
 */
#pragma once

#include "base/json.h"

/* The first of a run. */
json_t *veil_new(void);

/* The rest of the server's calls replace *veil. This one gives the new write's tag. */
char *veil_begin_write(json_t **veil, bool only_adds);

/* For one that an earlier run left unsettled. */
void veil_resume_write(json_t **veil, const char *tag);

/* `list` is a file with the real paths that it replaces, each ended by a NUL, or NULL. */
void veil_land_write(json_t **veil, const char *tag, const char *list);
void veil_forget_write(json_t **veil, const char *tag);

/* Whether a file is that of a write which only adds, and which had not landed under this veil. */
bool veil_hides_addition(const json_t *veil, const char *name);

/* For an executor: from now on, this is the veil over its listings. NULL is none. It borrows it. */
void veil_draw(const json_t *veil);

/* Call it before a listing, and ask of each entry. In the server they do nothing. */
bool veil_prepare(GError **error);
bool veil_hides(const char *path, const char *name);
