/* The keys of S3. No error shows any part of one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* All are NULL where requests go unsigned. */
typedef struct {
    char *id;
    char *secret;
    char *token; /* may be NULL */
} Keys;

/*
 * From the file as it is now, or from the environment if `path` is empty. While the file cannot be
 * used, as in the middle of its writing, they are the last that it had.
 */
bool keys_load(const char *path, Keys *keys, GError **error);
void keys_clear(Keys *keys);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Keys, keys_clear)

bool keys_check_file(const char *path, GError **error);
