#include "cli/ops/top/display.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "cli/client/interrupt.h"

/* The other screen, with no cursor and no wrapping. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"
#define HOME "\033[H"
#define ERASE_LINE "\033[K"

/* A signal that lands just before poll does not wake it, so no single poll is long. */
#define POLL_SLICE_MS 200

static struct termios usual;
static volatile sig_atomic_t resized;

static void on_resize(int number G_GNUC_UNUSED)
{
    resized = true;
}

bool display_is_possible(void)
{
    return isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
           g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void display_open(void)
{
    tcgetattr(STDIN_FILENO, &usual);
    struct termios keys = usual;
    keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    keys.c_cc[VMIN] = 1;
    keys.c_cc[VTIME] = 0;
    /* These come as keys, so that the terminal can be put back first. */
    keys.c_cc[VSUSP] = keys.c_cc[VQUIT] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &keys);
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = on_resize, .sa_flags = SA_RESTART}, NULL);
    fputs(ENTER, stdout);
}

void display_close(void)
{
    fputs(LEAVE, stdout);
    fflush(stdout);
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
}

Canvas display_canvas(void)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (Canvas){size.ws_col ? size.ws_col : 80, size.ws_row ? size.ws_row : 24, true};
}

/* Each line is erased first: after text that fills it, that would take its last character. */
void display_show(const GPtrArray *lines)
{
    g_autoptr(GString) out = g_string_new(HOME);
    guint height = display_canvas().height;
    for (guint i = 0; i < height; i++)
        g_string_append_printf(out, "%s" ERASE_LINE "%s", i ? "\n" : "",
                               i < lines->len ? (char *)lines->pdata[i] : "");
    fputs(out->str, stdout);
    fflush(stdout);
}

static DisplayEvent read_key(void)
{
    cc_t key = 0;
    if (read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q' || key == usual.c_cc[VQUIT] ||
        key == usual.c_cc[VEOF])
        return DISPLAY_QUIT;
    if (key == usual.c_cc[VSUSP]) {
        display_close();
        raise(SIGTSTP);
        display_open();
    }
    return DISPLAY_STALE;
}

DisplayEvent display_wait(gint64 deadline)
{
    while (!interrupt_count()) {
        if (resized) {
            resized = false;
            return DISPLAY_STALE;
        }
        gint64 left_ms = (deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND;
        if (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1,
                 (int)CLAMP(left_ms, 0, POLL_SLICE_MS)) > 0)
            return read_key();
        if (left_ms <= 0)
            return DISPLAY_TIME_UP;
    }
    return DISPLAY_QUIT;
}
