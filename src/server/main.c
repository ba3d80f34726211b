/* penstockd: the command line, signals and the event loop. */
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>

#include "base/error.h"
#include "base/log.h"
#include "base/pace.h"
#include "base/priority.h"
#include "config.h"
#include "server/drain.h"
#include "server/lifecycle.h"
#include "server/reclaim.h"

#define EXIT_USAGE 2
#define SERVER_SLICE_US 500
#define READY "READY=1\nSTATUS=Serving"

typedef struct {
    char *state_dir;
    char *config;
    char **overrides;
    gboolean version;
    Server *server;
    Drain *drain;
} Program;

static bool parse_options(Program *program, int argc, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &program->state_dir,
         "Where plans and tables are kept; it is created if need be", "DIR"},
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &program->config,
         "A settings file, which SIGHUP reads again", "FILE"},
        {"set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &program->overrides,
         "A setting, which wins over the file", "NAME=VALUE"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &program->version, "Print the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new("- the Penstock SQL server");
    g_option_context_set_description(
        context, "It runs in the foreground, and logs to standard error. SIGHUP reloads the\n"
                 "settings, and SIGTERM stops it once the running queries have ended.\n"
                 "See penstockd(8), and penstock.conf(5) for the settings.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1)
        return error_set(error, ERR_INVALID, "Unexpected argument %s", argv[1]);
    return program->state_dir || program->version ||
           error_set(error, ERR_INVALID, "--state-dir is required");
}

/* The old settings stay after a failure, so the server is ready either way. */
static void reload(Program *program)
{
    g_autoptr(GError) error = NULL;
    /* To be reloading, or ready, would take back that it is stopping. */
    if (!program->drain)
        sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" G_GINT64_FORMAT, g_get_monotonic_time());
    Settings *settings = settings_load(program->config, program->overrides, &error);
    bool reloaded = settings && server_reload(program->server, settings, &error);
    if (reloaded)
        log_info("Settings reloaded");
    else
        log_error("Settings not reloaded: %s", error->message);
    if (!program->drain)
        sd_notify(0, reloaded ? READY : READY " with the old settings; the log says why");
}

static void on_signal(evutil_socket_t number, short what G_GNUC_UNUSED, void *data)
{
    Program *program = data;
    /* The loop turns for a moment more while the server stops. */
    if (!program->server)
        return;
    if (number == SIGHUP) {
        reload(program);
    } else if (number == SIGTERM && !program->drain) {
        log_info("Stopping, once the running queries have ended");
        sd_notify(0, "STOPPING=1\nSTATUS=Waiting for the running queries");
        program->server->is_draining = true;
        program->drain = drain_start(program->server);
    } else {
        log_info("Stopping");
        sd_notify(0, "STOPPING=1\nSTATUS=Stopping");
        event_base_loopbreak(program->server->loop);
    }
}

static void prepare_process(void)
{
    /* Each of these would end the server for a fault that has an error code. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* A parent that ignores this would leave us children that cannot be waited for. */
    signal(SIGCHLD, SIG_DFL);
    /* With fast bins, one free() may merge all that a large listing has left, with no checkpoint.
     */
    mallopt(M_MXFAST, 0);
    pace_watch_json();
    priority_set(0, SERVER_SLICE_US, false);
    /* The server keeps a file open for each thread of each executor. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static struct event_base *loop_new(void)
{
    struct event_config *config = event_config_new();
    event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER | EVENT_BASE_FLAG_NO_CACHE_TIME);
    struct event_base *loop = event_base_new_with_config(config);
    event_config_free(config);
    return loop;
}

static bool serve(Program *program, GError **error)
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGHUP};
    Settings *settings = settings_load(program->config, program->overrides, error);
    if (!settings)
        return false;
    prepare_process();
    struct event_base *loop = loop_new();
    struct event *signals[G_N_ELEMENTS(numbers)];
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        signals[i] = evsignal_new(loop, numbers[i], on_signal, program);
        evsignal_add(signals[i], NULL);
    }
    program->server = server_start(loop, program->state_dir, settings, error);
    bool started = program->server != NULL;
    if (started) {
        sd_notify(0, READY);
        reclaim_while_dispatching(loop);
        g_clear_pointer(&program->drain, drain_free);
        server_stop(g_steal_pointer(&program->server));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        event_free(signals[i]);
    event_base_free(loop);
    return started;
}

int main(int argc, char **argv)
{
    static Program program;
    g_autoptr(GError) error = NULL;
    setlocale(LC_CTYPE, "C.UTF-8");
    if (!parse_options(&program, argc, argv, &error)) {
        fprintf(stderr, "penstockd: %s\nSee penstockd --help.\n", error->message);
        return EXIT_USAGE;
    }
    if (program.version)
        return puts("penstockd " PACKAGE_VERSION) < 0;
    if (serve(&program, &error))
        return EXIT_SUCCESS;
    log_error("%s", error->message);
    return EXIT_FAILURE;
}
