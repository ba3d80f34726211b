#include "exec/worker/runtime/sandbox.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/tzfile.h"

#define READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define WRITE                                                                                      \
    (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE)
#define ARRANGE (LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_DIR)
/* Every right of Landlock's first version. A right that is not named is allowed everywhere. */
#define FIRST_RIGHTS ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
/* Debian 12's headers lack it. */
#define TRUNCATE (1ULL << 14)
#define TRUNCATE_VERSION 3

/* A rule holds the folder that was at its path, and not one that is put there later. */
typedef struct {
    char *path;
    struct statx found;
} Root;

static GArray *roots;
static GSList *admitted[2]; /* paths to read, and paths to write too */

/* The engine reads its own limits from these when it opens. */
static const char *const system_folders[] = {"/proc/self", "/sys/fs/cgroup", "/sys/devices/system"};

/* What libcurl reads to find a Trino cluster by name and to check its certificate. */
static const char *const network_files[] = {
    "/etc/hosts",
    "/etc/resolv.conf",
    "/etc/nsswitch.conf",
    "/etc/host.conf",
    "/etc/gai.conf",
    "/etc/ssl/openssl.cnf",
    "/etc/ssl/certs/ca-certificates.crt",
};

/* A folder that is missing is left forbidden. */
static void allow(int ruleset, const char *folder, __u64 rights)
{
    struct landlock_path_beneath_attr rule = {rights, open(folder, O_PATH | O_CLOEXEC)};
    if (rule.parent_fd < 0)
        return;
    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(rule.parent_fd);
}

void sandbox_admit(const char *path, bool is_writable)
{
    if (*path)
        admitted[is_writable] = g_slist_prepend(admitted[is_writable], g_strdup(path));
}

/* Modules need the system's libraries, and iconv loads each encoding from among them. */
static void allow_libraries(int ruleset)
{
    Dl_info library;
    if (!dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &library))
        return;
    g_autofree char *folder = g_path_get_dirname(library.dli_fname);
    allow(ruleset, folder, READ);
}

/* All zero for a folder that is missing. It does not wait for a file server's answer. */
static struct statx look_at(const char *path)
{
    struct statx found = {0};
    statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_INO, &found);
    return found;
}

static void allow_root(int ruleset, const char *folder, __u64 rights)
{
    Root root = {g_strdup(folder), look_at(folder)};
    g_array_append_val(roots, root);
    allow(ruleset, folder, rights);
}

bool sandbox_is_stale(void)
{
    for (guint i = 0; roots && i < roots->len; i++) {
        const Root *root = &g_array_index(roots, Root, i);
        struct statx now = look_at(root->path);
        if (now.stx_ino != root->found.stx_ino || now.stx_dev_major != root->found.stx_dev_major ||
            now.stx_dev_minor != root->found.stx_dev_minor)
            return true;
    }
    return false;
}

bool sandbox_enter(char *const *readable, const char *spill_dir, const char *staging_dir,
                   GError **error)
{
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    __u64 truncating = version >= TRUNCATE_VERSION ? TRUNCATE : 0;
    struct landlock_ruleset_attr handled = {.handled_access_fs = FIRST_RIGHTS | truncating};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(system_folders); i++)
        allow(ruleset, system_folders[i], READ);
    for (size_t i = 0; i < G_N_ELEMENTS(network_files); i++)
        allow(ruleset, network_files[i], LANDLOCK_ACCESS_FS_READ_FILE);
    allow(ruleset, TZFILE_FOLDER, LANDLOCK_ACCESS_FS_READ_FILE);
    allow(ruleset, "/etc/localtime", LANDLOCK_ACCESS_FS_READ_FILE);
    allow_libraries(ruleset);
    roots = g_array_new(FALSE, FALSE, sizeof(Root));
    for (; readable && *readable; readable++)
        if (**readable == '/')
            allow_root(ruleset, *readable, READ);
    for (const GSList *path = admitted[false]; path; path = path->next)
        allow_root(ruleset, path->data, LANDLOCK_ACCESS_FS_READ_FILE);
    for (const GSList *path = admitted[true]; path; path = path->next)
        allow_root(ruleset, path->data, READ | WRITE | truncating);
    if (spill_dir)
        allow(ruleset, spill_dir, READ | WRITE | truncating);
    if (staging_dir)
        allow_root(ruleset, staging_dir, READ | WRITE | truncating | ARRANGE);

    bool entered = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                   syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    if (!entered)
        error_set(error, ERR_INTERNAL, "Cannot enter the sandbox: %s", g_strerror(errno));
    close(ruleset);
    return entered;
}
