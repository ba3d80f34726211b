#include "exec/engine.h"

#include "base/error.h"
#include "exec/crew.h"
#include "exec/machine.h"

#define PROGRAM "penstock-executor"

/* One pool may have half of the seats for heavy jobs. */
#define MIN_HEAVY_ANALYSES 4
#define MAX_HEAVY_ANALYSES 16
#define HEAVY_READS 8
#define LIGHT_SEATS 16
/* So that one is left for a dashboard while another pool's job takes the first. */
#define WARM_ANALYZERS 2
#define MAX_DECODERS 32
#define MAX_RECALLERS 4
#define SETTLE_SECONDS 2

const char *const engine_names[ENGINE_KINDS] = {"duckdb", "trino"};

/* Beside the server in a build folder, or where `make install` puts it, moved or not. */
static char *find_program(GError **error)
{
    g_autofree char *server = g_file_read_link("/proc/self/exe", error);
    if (!server)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(server);
    g_autofree char *moved = g_canonicalize_filename("../libexec/penstock", folder);
    const char *places[] = {folder, moved, PKGLIBEXECDIR};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i], PROGRAM, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            return g_steal_pointer(&path);
    }
    error_set(error, ERR_NOT_FOUND, PROGRAM " is neither in %s nor in %s", folder, PKGLIBEXECDIR);
    return NULL;
}

Engine *engine_new(struct event_base *loop, Background *disk, const char *state_dir,
                   const char *scratch_dir, GError **error)
{
    char *program = find_program(error);
    if (!program)
        return NULL;
    Engine *engine = g_new(Engine, 1);
    *engine = (Engine){
        .loop = loop,
        .disk = disk,
        .spawner = background_new(loop, 1),
        .program = program,
        .state_dir = g_strdup(state_dir),
        .scratch_dir = g_strdup(scratch_dir),
        .places = g_new0(char *, 1),
        .cores = machine_cores(),
    };
    for (Role role = 0; role < ROLE_COUNT; role++)
        crew_init(&engine->crews[role], engine, role);
    engine->recalls = recalls_new(engine);
    return engine;
}

static void on_deadline(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *late)
{
    *(bool *)late = true;
}

void engine_settle(Engine *engine)
{
    bool late = false;
    struct event *deadline = evtimer_new(engine->loop, on_deadline, &late);
    evtimer_add(deadline, &(struct timeval){.tv_sec = SETTLE_SECONDS});
    while (!late && recalls_are_busy(engine->recalls))
        event_base_loop(engine->loop, EVLOOP_ONCE);
    event_free(deadline);
}

void engine_free(Engine *engine)
{
    recalls_free(engine->recalls);
    cluster_unref(engine->cluster);
    g_clear_pointer(&engine->decoders, lane_free);
    background_settle(engine->spawner);
    for (Role role = 0; role < ROLE_COUNT; role++)
        crew_clear(&engine->crews[role]);
    background_free(engine->spawner);
    g_free(engine->program);
    g_free(engine->state_dir);
    g_free(engine->scratch_dir);
    g_strfreev(engine->places);
    g_free(engine);
}

static void set_size(Crew *crew, int64_t warm, int64_t max)
{
    crew->warm = warm;
    crew->max = max;
    crew_dispatch(crew);
}

static void set_seats(Crew *crew, int64_t warm, guint heavy_seats, int64_t slots)
{
    crew->rota.heavy_seats = heavy_seats;
    crew->rota.seats = heavy_seats + LIGHT_SEATS;
    set_size(crew, warm, crew->rota.seats + slots);
}

void engine_configure(Engine *engine, const EngineSettings *settings)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, settings->stores, settings->metastore, settings->staging_dir,
                            settings->warehouse_dir, NULL);
    g_strv_builder_addv(words, (const char **)settings->data_dirs);
    g_auto(GStrv) places = g_strv_builder_end(words);
    if (!g_strv_equal((const char *const *)engine->places, (const char *const *)places)) {
        g_strfreev(engine->places);
        engine->places = g_steal_pointer(&places);
        crew_outdate(&engine->crews[ROLE_EXECUTOR]);
        crew_outdate(&engine->crews[ROLE_ANALYZER]);
    }
    engine->idle_priority = settings->idle_priority;
    engine->reserved_timeout_ms = settings->reserved_timeout_ms;
    engine->reserved_memory = settings->reserved_memory;
    if (!engine->decoders)
        engine->decoders = lane_new(engine->loop, MAX_DECODERS, engine->idle_priority);
    set_seats(&engine->crews[ROLE_ANALYZER], WARM_ANALYZERS,
              CLAMP(2 * engine->cores, MIN_HEAVY_ANALYSES, MAX_HEAVY_ANALYSES), 0);
    set_size(&engine->crews[ROLE_EXECUTOR], settings->warm_executors, settings->max_executors);
    set_seats(&engine->crews[ROLE_READER], 1, HEAVY_READS, settings->max_executors);
    set_size(&engine->crews[ROLE_RECALLER], settings->cluster != NULL, MAX_RECALLERS);
    cluster_unref(engine->cluster);
    engine->cluster = cluster_ref(settings->cluster);
    if (engine->cluster)
        recalls_open(engine->recalls);
}

void engine_on_cost(Engine *engine, CostHandler handler, void *owner)
{
    engine->on_cost = handler;
    engine->cost_owner = owner;
}

int engine_kind_named(const char *name)
{
    for (int kind = 0; kind < ENGINE_KINDS; kind++)
        if (g_ascii_strcasecmp(name, engine_names[kind]) == 0)
            return kind;
    return -1;
}

Cluster *engine_cluster(const Engine *engine, GError **error)
{
    if (!engine->cluster)
        error_set(error, ERR_UNSUPPORTED,
                  "The engine %s is not set up: the server has no trino_url",
                  engine_names[ENGINE_REMOTE]);
    return cluster_ref(engine->cluster);
}

int engine_cores(const Engine *engine)
{
    return engine->cores;
}

int64_t engine_reserved_memory(const Engine *engine)
{
    return engine->reserved_memory;
}
