#include "server/core/auth/passwords.h"

#include <crypt.h>
#include <openssl/crypto.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

/* Whole hashes of yescrypt, SHA-512 crypt and bcrypt, so that one cut short is noticed. */
#define DIGIT "[./0-9A-Za-z]"
#define STRONG_HASH                                                                                \
    "^\\$(y\\$" DIGIT "+\\$" DIGIT "+\\$" DIGIT "{43}"                                             \
    "|6\\$(rounds=[0-9]+\\$)?[^$:]{1,16}\\$" DIGIT "{86}"                                          \
    "|2[aby]\\$[0-9]{2}\\$" DIGIT "{53})$"

struct Passwords {
    GHashTable *by_user;
    GPtrArray *hashes;
};

static void passwords_clear(void *data)
{
    Passwords *passwords = data;
    g_hash_table_unref(passwords->by_user);
    g_ptr_array_unref(passwords->hashes);
}

Passwords *passwords_ref(Passwords *passwords)
{
    return g_atomic_rc_box_acquire(passwords);
}

void passwords_unref(Passwords *passwords)
{
    g_atomic_rc_box_release_full(passwords, passwords_clear);
}

/* Returns what is wrong with it. That never quotes the line, which may hold a password. */
static const char *add_line(Passwords *passwords, const GRegex *strong, char *line)
{
    if (!*line || *line == '#')
        return NULL;
    char *colon = strchr(line, ':');
    if (!colon || colon == line)
        return "expected user:hash";
    *colon = '\0';
    const char *hash = g_strstrip(colon + 1);
    if (!g_regex_match(strong, hash, 0, NULL))
        return "expected a whole $y$, $6$ or $2b$ hash, such as `openssl passwd -6` prints";
    g_ptr_array_add(passwords->hashes, g_strdup(hash));
    if (!g_hash_table_insert(passwords->by_user, text_fold(line),
                             passwords->hashes->pdata[passwords->hashes->len - 1]))
        return "this user is on an earlier line too; names match in any case";
    return NULL;
}

Passwords *passwords_load(const char *path, GError **error)
{
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return NULL;
    g_autoptr(Passwords) passwords = g_atomic_rc_box_new(Passwords);
    passwords->by_user = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    passwords->hashes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GRegex) strong = g_regex_new(STRONG_HASH, 0, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (unsigned i = 0; lines[i]; i++) {
        const char *fault = add_line(passwords, strong, g_strstrip(lines[i]));
        if (fault) {
            error_set(error, ERR_INVALID, "%s: line %u: %s", path, i + 1, fault);
            return NULL;
        }
    }
    return g_steal_pointer(&passwords);
}

bool passwords_have(const Passwords *passwords, const char *user)
{
    return g_hash_table_contains(passwords->by_user, user);
}

bool passwords_match(const Passwords *passwords, const char *user, const char *password)
{
    const GPtrArray *hashes = passwords->hashes;
    if (!hashes->len)
        return false;
    const char *own = g_hash_table_lookup(passwords->by_user, user);
    const char *hash = own ? own : hashes->pdata[g_str_hash(user) % hashes->len];
    g_autofree struct crypt_data *work = g_new0(struct crypt_data, 1);
    const char *made = crypt_rn(password, hash, work, sizeof *work);
    return own && made && strlen(made) == strlen(own) && CRYPTO_memcmp(made, own, strlen(own)) == 0;
}
