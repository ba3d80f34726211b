/* What the kernel lets a process do once it is in the sandbox. */
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "exec/worker/runtime/sandbox.h"
#include "support/scratch.h"
#include "support/suite.h"

enum { READS = 1, WRITES = 2, TRUNCATES = 4, NOT_ENTERED = 8 };

/* In a child, since there is no way out again. */
static int rights_on(const char *file, const char *data_dir, const char *spill_dir)
{
    pid_t child = fork();
    if (child == 0) {
        if (!sandbox_enter((char *[]){(char *)data_dir, NULL}, spill_dir, NULL, NULL))
            _exit(NOT_ENTERED);
        _exit((open(file, O_RDONLY) >= 0 ? READS : 0) | (open(file, O_WRONLY) >= 0 ? WRITES : 0) |
              (truncate(file, 0) == 0 ? TRUNCATES : 0));
    }
    int status = 0;
    ck_assert(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

TEST(only_a_spill_file_can_be_changed)
{
    const char *data = scratch_folder();
    const char *spill = scratch_folder();
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    int unguarded = version < 1 ? READS | WRITES | TRUNCATES : version < 3 ? TRUNCATES : 0;
    ck_assert_int_eq(rights_on(scratch_file(spill, "f", "x"), data, spill),
                     READS | WRITES | TRUNCATES);
    ck_assert_int_eq(rights_on(scratch_file(data, "f", "x"), data, spill), READS | unguarded);
    ck_assert_int_eq(rights_on(scratch_file(scratch_folder(), "f", "x"), data, spill), unguarded);
}
