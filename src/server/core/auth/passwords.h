/* The password file: a line of `user:hash` for each user. Once read, any thread may use it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Passwords Passwords;

Passwords *passwords_load(const char *path, GError **error);
Passwords *passwords_ref(Passwords *passwords);
void passwords_unref(Passwords *passwords);

bool passwords_have(const Passwords *passwords, const char *user);

/* `user` is folded. It is slow on purpose, and as slow for a user who is not there. */
bool passwords_match(const Passwords *passwords, const char *user, const char *password);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Passwords, passwords_unref)
