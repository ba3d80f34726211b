#include "cli/ops/top/top.h"

#include "base/error.h"
#include "cli/ops/top/display.h"
#include "cli/output/printer.h"

#define MIN_INTERVAL 0.1
#define MAX_INTERVAL 3600.0

/* Enough for a tall terminal, so that a resize need not wait for the server. */
#define LIVE_ROWS 200
#define ONCE_QUERIES 10000
#define ONCE_PAST 10
#define ONCE_WIDTH 400

static gboolean once;
static double interval_seconds = 1;

static char *make_headline(const Shell *shell, const Board *board, const char *ending)
{
    g_autofree char *address = target_address(shell->options->target);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%T UTC");
    return g_strdup_printf("%s  %s  %s%s%s", address, time,
                           board->plan ? "plan " : "no active plan", board->plan ? board->plan : "",
                           ending);
}

static void print_once(Shell *shell, Board *board, GError **error)
{
    if (!board_refresh(board, shell, ONCE_QUERIES, ONCE_PAST, error))
        return;
    g_autofree char *headline = make_headline(shell, board, "");
    g_autoptr(GPtrArray) lines =
        frame_draw(board, headline, (Canvas){ONCE_WIDTH, G_MAXUINT, false});
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", (char *)lines->pdata[i]);
    printer_write(text, error);
}

/* Draws at each resize until the next refresh is due. Returns false if the user has had enough. */
static bool show_until(const Shell *shell, const Board *board, const GError *fault, gint64 due)
{
    g_autofree char *headline = fault ? g_strconcat("OUT OF DATE, retrying: ", fault->message, NULL)
                                      : make_headline(shell, board, "  (q quits)");
    DisplayEvent event = DISPLAY_STALE;
    while (event == DISPLAY_STALE) {
        g_autoptr(GPtrArray) lines = frame_draw(board, headline, display_canvas());
        display_show(lines);
        event = display_wait(due);
    }
    return event == DISPLAY_TIME_UP;
}

/* A server that restarts is worth waiting for, but a login that it refuses must not be repeated. */
static void watch(Shell *shell, Board *board, GError **error)
{
    if (!board_refresh(board, shell, LIVE_ROWS, LIVE_ROWS, error))
        return;
    g_autoptr(GError) fault = NULL;
    gint64 interval = (gint64)(interval_seconds * G_TIME_SPAN_SECOND);
    gint64 started = g_get_monotonic_time();
    display_open();
    while (!*error && show_until(shell, board, fault, started + interval)) {
        if (fault)
            shell_disconnect(shell);
        g_clear_error(&fault);
        started = g_get_monotonic_time();
        if (!board_refresh(board, shell, LIVE_ROWS, LIVE_ROWS, &fault) && link_refused_login(fault))
            g_propagate_error(error, g_steal_pointer(&fault));
    }
    display_close();
}

static Outcome run_top(Shell *shell, GError **error)
{
    g_auto(Board) board;
    board_init(&board);
    shell->options->silent = true;
    /* That of the headline's clock. */
    target_assign(shell->options->target, TARGET_HIVECONF, "hive.local.time.zone=UTC", NULL);
    if (!(interval_seconds >= MIN_INTERVAL && interval_seconds <= MAX_INTERVAL))
        error_set(error, ERR_INVALID, "--interval takes from %g to %g seconds", MIN_INTERVAL,
                  MAX_INTERVAL);
    else if (once || !display_is_possible())
        print_once(shell, &board, error);
    else
        watch(shell, &board, error);
    return outcome_of(shell, *error);
}

const Subcommand top_subcommand = {
    .name = "top",
    .purpose = "Watch pools, queries and trigger firings",
    .details = "Redraws until q is pressed. Without a terminal, prints once. A user who is not\n"
               "an administrator sees only their own queries.",
    .flags =
        (const GOptionEntry[]){
            {"once", 0, 0, G_OPTION_ARG_NONE, &once, "Print once, even on a terminal", NULL},
            {"interval", 0, 0, G_OPTION_ARG_DOUBLE, &interval_seconds,
             "The time between refreshes (1)", "SECONDS"},
            G_OPTION_ENTRY_NULL,
        },
    .run = run_top,
};
