#include "cli/terminal/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/credentials.h"
#include "base/json.h"
#include "cli/output/report.h"

/* The last part is a URL, a user and a password, also after a mistyped !connect. */
#define SECRET                                                                                     \
    "passw|pwd|secret|identified\\s+by|://\\S*@|(!connect\\s+\\S+|hive2:\\S*)\\s+\\S+\\s+\\S"

/* NULL if the user wants none. */
static char *find_path(void)
{
    const char *chosen = g_getenv("PENSTOCK_HISTORY");
    if (chosen)
        return *chosen ? g_strdup(chosen) : NULL;
    return g_build_filename(g_get_user_state_dir(), "penstock", "history", NULL);
}

/* Sets errno. A device such as /dev/null is left alone, and gives 0. */
static FILE *open_private(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_mkdir_with_parents(folder, 0700);
    int fd = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0600);
    if (fd < 0)
        return NULL;
    struct stat status;
    FILE *file = NULL;
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        errno = 0;
    else if (status.st_uid != geteuid())
        errno = EPERM;
    else if (fchmod(fd, 0600) == 0)
        file = fdopen(fd, "a+");
    if (!file)
        close(fd);
    return file;
}

static void write_entry(FILE *file, const char *entry)
{
    g_autoptr(json_t) text = json_string(entry);
    if (text && json_dumpf(text, file, JSON_ENCODE_ANY) == 0)
        fputc('\n', file);
}

/* Any semicolon may start a statement. */
static bool has_secret(const char *entry)
{
    g_autoptr(GString) found = g_string_new(NULL);
    g_auto(GStrv) parts = g_strsplit(entry, ";", -1);
    g_free(credentials_hide(entry, found));
    for (char **part = parts; *part; part++)
        g_free(credentials_hide(*part, found));
    return found->len || g_regex_match_simple(SECRET, entry, G_REGEX_CASELESS, 0);
}

static GPtrArray *read_entries(FILE *file, GPtrArray *entries)
{
    char *line = NULL;
    size_t size = 0;
    while (getline(&line, &size, file) > 0) {
        g_autoptr(json_t) text = json_loads(line, JSON_DECODE_ANY, NULL);
        if (json_is_string(text))
            g_ptr_array_add(entries, g_strdup(json_string_value(text)));
    }
    free(line);
    return entries;
}

GPtrArray *journal_read(void)
{
    GPtrArray *entries = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *path = find_path();
    FILE *file = path ? open_private(path) : NULL;
    if (!file) {
        if (path && errno)
            report("Warning: history is not kept in %s: %s", path, g_strerror(errno));
        return entries;
    }
    guint found = read_entries(file, entries)->len;
    /* An earlier release knew fewer secrets. */
    for (guint i = found; i-- > 0;)
        if (has_secret(entries->pdata[i]))
            g_ptr_array_remove_index(entries, i);
    bool had_secrets = entries->len < found;
    if (entries->len > JOURNAL_ENTRIES)
        g_ptr_array_remove_range(entries, 0, entries->len - JOURNAL_ENTRIES);
    /* Seldom, since another shell may be appending. */
    if ((had_secrets || found > 2 * JOURNAL_ENTRIES) && ftruncate(fileno(file), 0) == 0)
        for (guint i = 0; i < entries->len; i++)
            write_entry(file, entries->pdata[i]);
    fclose(file);
    return entries;
}

void journal_append(const char *entry)
{
    if (!g_utf8_validate(entry, -1, NULL) || has_secret(entry))
        return;
    g_autofree char *path = find_path();
    FILE *file = path ? open_private(path) : NULL;
    if (file) {
        write_entry(file, entry);
        fclose(file);
    }
}
