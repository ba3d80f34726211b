#include "cli/client/interrupt.h"

#include <signal.h>

#include "base/error.h"

static volatile sig_atomic_t count;
static volatile sig_atomic_t ending_signal;

static void on_signal(int number)
{
    count++;
    if (number != SIGINT)
        ending_signal = number;
}

void interrupt_install(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = on_signal};
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction inherited;
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

int interrupt_count(void)
{
    return count;
}

bool interrupt_check(GError **error)
{
    return !count || error_set(error, ERR_CANCELLED, "Query was cancelled");
}

bool interrupt_dismiss(void)
{
    if (!ending_signal)
        count = 0;
    return !ending_signal;
}

void interrupt_reraise(void)
{
    if (!count && !ending_signal)
        return;
    int number = ending_signal ? ending_signal : SIGINT;
    signal(number, SIG_DFL);
    raise(number);
}
