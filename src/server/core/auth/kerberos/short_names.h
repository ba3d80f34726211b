/*
 * Hadoop's auth_to_local rules, which make a user's name of a principal. Where Hadoop would give a
 * name that its rules do not ask for in so many words, this refuses:
 *
 * - DEFAULT takes no principal with a slash, so that ann/admin and hive/host are not ann and hive;
 * - a rule that does not look at the realm takes only the server's own;
 * - a name with capitals needs /L, as Ann and ann are two principals but would be one user.
 */
#pragma once

#include <glib.h>

typedef struct ShortNames ShortNames;

/* `realm` is the server's own. Any thread may use the result. */
ShortNames *short_names_parse(const char *rules, const char *realm, GError **error);
void short_names_free(ShortNames *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShortNames, short_names_free)

/* A folded name, or NULL with ERR_DENIED. `principal` is any bytes. */
char *short_names_apply(const ShortNames *names, const char *principal, GError **error);
