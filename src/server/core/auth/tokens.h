/* The token file: a line of `user:digest` for each bearer token that another engine may send. */
#pragma once

#include <glib.h>

typedef struct Tokens Tokens;

Tokens *tokens_load(const char *path, GError **error);
void tokens_free(Tokens *tokens);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tokens, tokens_free)

/* The folded name of the token's user, or NULL. `tokens` may be NULL. */
const char *tokens_find_user(const Tokens *tokens, const char *token);
