#include "exec/worker/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/tzfile.h"

#define READ (LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR)
#define WRITE                                                                                      \
    (LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_REMOVE_FILE)
#define ARRANGE (LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_REMOVE_DIR)
/* Every right of Landlock's first version. */
#define ALL_RIGHTS ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)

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

bool sandbox_enter(char *const *readable, const char *spill_dir, const char *staging_dir,
                   GError **error)
{
    struct landlock_ruleset_attr handled = {.handled_access_fs = ALL_RIGHTS};
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(system_folders); i++)
        allow(ruleset, system_folders[i], READ);
    for (size_t i = 0; i < G_N_ELEMENTS(network_files); i++)
        allow(ruleset, network_files[i], LANDLOCK_ACCESS_FS_READ_FILE);
    allow(ruleset, TZFILE_FOLDER, LANDLOCK_ACCESS_FS_READ_FILE);
    for (; readable && *readable; readable++)
        allow(ruleset, *readable, READ);
    if (spill_dir)
        allow(ruleset, spill_dir, READ | WRITE);
    if (staging_dir)
        allow(ruleset, staging_dir, READ | WRITE | ARRANGE);

    bool entered = prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                   syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    if (!entered)
        error_set(error, ERR_INTERNAL, "Cannot enter the sandbox: %s", g_strerror(errno));
    close(ruleset);
    return entered;
}
