#include "storage/remote/keys.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

static const char *const names[] = {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY",
                                    "AWS_SESSION_TOKEN"};

static GMutex lock;
static struct stat seen;
static Keys remembered;

static char **key_at(Keys *keys, size_t index)
{
    return index == 0 ? &keys->id : index == 1 ? &keys->secret : &keys->token;
}

void keys_clear(Keys *keys)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_clear_pointer(key_at(keys, i), g_free);
}

static Keys copy_of(const Keys *keys)
{
    return (Keys){g_strdup(keys->id), g_strdup(keys->secret), g_strdup(keys->token)};
}

/* They go into headers. */
static void set_key(Keys *keys, size_t index, const char *value)
{
    g_free(*key_at(keys, index));
    *key_at(keys, index) = value && *value ? g_strndup(value, strcspn(value, " \t\r\n")) : NULL;
}

/* As AWS's own file has it, or a shell's. */
static void take_line(Keys *keys, char *line)
{
    char *equals = strchr(line, '=');
    if (!equals)
        return;
    *equals = '\0';
    const char *name =
        g_strstrip(line + (g_str_has_prefix(line, "export ") ? strlen("export") : 0));
    const char *value = g_strstrip(g_strdelimit(equals + 1, "\"'", ' '));
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_ascii_strcasecmp(name, names[i]) == 0)
            set_key(keys, i, value);
}

static bool read_file(const char *path, Keys *keys, GError **error)
{
    g_autofree char *text = text_read_file(path, error);
    if (!text)
        return false;
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);
    int profiles = 0;
    bool has_default = false;
    for (char **line = lines; *line; line++) {
        profiles += *g_strstrip(*line) == '[';
        has_default |= g_ascii_strcasecmp(*line, "[default]") == 0;
    }
    if (profiles > 1 && !has_default)
        return error_set(error, ERR_INVALID, "%s has several profiles, and none is [default]",
                         path);
    bool counts = true;
    for (char **line = lines; *line; line++) {
        if (**line == '[')
            counts = !has_default || g_ascii_strcasecmp(*line, "[default]") == 0;
        else if (counts)
            take_line(keys, *line);
    }
    return (keys->id && keys->secret) ||
           error_set(error, ERR_INVALID, "%s needs lines for %s = ... and %s = ...", path, names[0],
                     names[1]);
}

static bool follow_file(const char *path, Keys *keys, GError **error)
{
    struct stat now = {0};
    stat(path, &now);
    g_mutex_lock(&lock);
    *keys = copy_of(&remembered);
    bool is_same = keys->id && now.st_ino == seen.st_ino && now.st_size == seen.st_size &&
                   memcmp(&now.st_ctim, &seen.st_ctim, sizeof now.st_ctim) == 0;
    g_mutex_unlock(&lock);
    g_auto(Keys) fresh = {0};
    if (is_same || !read_file(path, &fresh, keys->id ? NULL : error))
        return keys->id != NULL;
    keys_clear(keys);
    *keys = copy_of(&fresh);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    keys_clear(&remembered);
    remembered = copy_of(&fresh);
    seen = now;
    return true;
}

bool keys_load(const char *path, Keys *keys, GError **error)
{
    if (*path && !follow_file(path, keys, error)) {
        g_prefix_error(error, "s3_credentials_file: ");
        return false;
    }
    for (size_t i = 0; !*path && i < G_N_ELEMENTS(names); i++)
        set_key(keys, i, g_getenv(names[i]));
    return !keys->id == !keys->secret ||
           error_set(error, ERR_INVALID, "only one of %s and %s is set", names[0], names[1]);
}

bool keys_check_file(const char *path, GError **error)
{
    g_auto(Keys) keys = {0};
    if (read_file(path, &keys, error))
        return true;
    g_prefix_error(error, "s3_credentials_file: ");
    return false;
}
