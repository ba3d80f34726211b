#include "cli/ops/top/board.h"

#include <stdlib.h>

#include "cli/ops/ask.h"

#define MAX_POOLS 20000
#define MAX_SAMPLES 500

/* History grows without bound, so reading it may take only one part in this many of the time. */
#define HISTORY_REST 10
/* This bounds the search for the rows of a user who has few. */
#define IS_AT_WORK "(state = 'RUNNING' OR state = 'WORKING' AND reason IS NULL)"
#define A_DAY_AGO "current_timestamp - INTERVAL 1 DAY"

/* clang-format off */
#define QUERY_ID(min_screen) {"QUERY_ID", "query_id", AS_TEXT, 0, min_screen}
#define USER {"USER", "user_name", AS_TEXT, 16, 0}
#define APPLICATION {"APP", "application", AS_TEXT, 16, 150}
#define POOL {"POOL", "pool_path", AS_TEXT, 20, 0}
#define WAITED {"WAITED", "queue_ms", AS_DURATION, 0, 0}
#define RAN {"RAN", "execution_ms", AS_DURATION, 0, 0}
#define CPU {"CPU", "cpu_ms", AS_DURATION, 0, 0}
#define REASON {"REASON", "reason", AS_TEXT, 80, 0}
#define STATEMENT(min_screen) {"STATEMENT", "substr(statement, 1, 300)", AS_TEXT, 0, min_screen}

enum { POOL_PATH, POOL_CONFIGURED, POOL_MEASURED };

static const Field pool_fields[] = {
    [POOL_PATH] = {"POOL", "pool_path", AS_TREE, 28, 0},
    [POOL_CONFIGURED] = {"SHARE", "configured_share", AS_SHARE, 0, 0},
    [POOL_MEASURED] = {"USED", "measured_share", AS_SHARE, 0, 0},
    {"RUNNING", "concat(running, '/', query_parallelism)", AS_COUNT, 0, 0},
    {"WAITING", "queued + paused", AS_COUNT, 0, 0},
    {"MEMORY", "memory_used_bytes", AS_BYTES, 0, 70},
    {0},
};

static const Field running_fields[] = {
    QUERY_ID(120), USER, APPLICATION, POOL, WAITED, RAN, CPU,
    {"MEMORY", "peak_memory_bytes", AS_BYTES, 0, 70},
    REASON, STATEMENT(0), {0},
};

static const Field waiting_fields[] = {
    QUERY_ID(120), USER, APPLICATION, POOL, {"STATE", "state", AS_TEXT, 0, 0}, WAITED,
    REASON, STATEMENT(0), {0},
};

static const Field history_fields[] = {
    {"ENDED", "end_time", AS_TIME, 0, 0}, QUERY_ID(170), USER, POOL,
    {"STATE", "state", AS_TEXT, 0, 0}, WAITED, RAN, CPU, REASON, STATEMENT(0), {0},
};

static const Field firing_fields[] = {
    {"TIME", "event_time", AS_TIME, 0, 0}, QUERY_ID(120), USER, POOL,
    {"TRIGGER", "trigger_name", AS_TEXT, 24, 0},
    {"ACTION", "CASE WHEN action = 'MOVE' THEN concat('MOVE TO ', destination_pool) ELSE action END",
     AS_TEXT, 28, 0},
    {"VALUE", "counter_value", AS_COUNT, 0, 0},
    {"CONDITION", "trigger_expression", AS_TEXT, 0, 0}, {0},
};
/* clang-format on */

/* `extra` is read after the fields. */
static const struct {
    const char *title;
    const Field *fields;
    const char *extra;
    const char *source;
} specs[PANEL_COUNT] = {
    [PANEL_POOLS] = {"Pools", pool_fields, "rp_name", "wm_pool_status"},
    [PANEL_RUNNING] = {"Running", running_fields, "count(*) OVER ()",
                       "wm_queries WHERE " IS_AT_WORK " ORDER BY submit_time"},
    [PANEL_WAITING] = {"Waiting", waiting_fields, "count(*) OVER ()",
                       "wm_queries WHERE NOT " IS_AT_WORK " ORDER BY submit_time"},
    [PANEL_HISTORY] = {"Recent queries", history_fields, "0",
                       "wm_query_history WHERE end_time > " A_DAY_AGO " ORDER BY end_time DESC"},
    [PANEL_FIRINGS] = {"Trigger firings", firing_fields, "0",
                       "wm_trigger_events WHERE event_time > " A_DAY_AGO
                       " ORDER BY event_time DESC"},
};

static GHashTable *trails_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
}

void board_init(Board *board)
{
    *board = (Board){.trails = trails_new()};
    for (PanelKind kind = 0; kind < PANEL_COUNT; kind++)
        board->panels[kind] = (Panel){
            .title = specs[kind].title, .fields = specs[kind].fields, .rows = g_ptr_array_new()};
}

void board_clear(Board *board)
{
    for (PanelKind kind = 0; kind < PANEL_COUNT; kind++)
        g_ptr_array_unref(board->panels[kind].rows);
    g_hash_table_unref(board->trails);
    g_free(board->plan);
}

static const char *extra_of(const Panel *panel)
{
    GStrv row = panel->rows->len ? panel->rows->pdata[0] : NULL;
    return row ? row[g_strv_length(row) - 1] : "";
}

static bool read_panel(Board *board, PanelKind kind, Shell *shell, guint limit, GError **error)
{
    Panel *panel = &board->panels[kind];
    g_autoptr(GString) sql = g_string_new("SELECT ");
    guint count = 0;
    for (; panel->fields[count].heading; count++)
        g_string_append_printf(sql, "%s, ", panel->fields[count].sql);
    g_string_append_printf(sql, "%s FROM sys.%s LIMIT %u", specs[kind].extra, specs[kind].source,
                           limit);
    GPtrArray *rows = ask_rows(shell, sql->str, count + 1, error);
    if (!rows)
        return false;
    g_ptr_array_unref(panel->rows);
    panel->rows = rows;
    panel->total = rows->len;
    return true;
}

static bool read_queries(Board *board, PanelKind kind, Shell *shell, guint limit, GError **error)
{
    Panel *panel = &board->panels[kind];
    if (!read_panel(board, kind, shell, limit, error))
        return false;
    guint total = (guint)strtoul(extra_of(panel), NULL, 10);
    panel->total = MAX(panel->total, total);
    return true;
}

static bool read_past(Board *board, PanelKind kind, Shell *shell, guint limit, GError **error)
{
    gint64 started = g_get_monotonic_time();
    if (started < board->panels[kind].due)
        return true;
    bool read = read_panel(board, kind, shell, limit, error);
    board->panels[kind].due = started + HISTORY_REST * (g_get_monotonic_time() - started);
    return read;
}

static int rank_in_path(char c)
{
    return c == '.' ? 1 : (unsigned char)c;
}

/* Children follow their parent, and <unmanaged> comes last. */
static int compare_pools(const void *left, const void *right)
{
    const char *a = (*(const GStrv *)left)[POOL_PATH];
    const char *b = (*(const GStrv *)right)[POOL_PATH];
    if ((*a == '<') != (*b == '<'))
        return *a == '<' ? 1 : -1;
    while (*a && *a == *b) {
        a++;
        b++;
    }
    return rank_in_path(*a) - rank_in_path(*b);
}

/* The trails of pools that are gone are dropped. */
static void extend_trails(Board *board, const GPtrArray *pools)
{
    g_autoptr(GHashTable) old = board->trails;
    board->trails = trails_new();
    for (guint i = 0; i < pools->len; i++) {
        GStrv pool = pools->pdata[i];
        GArray *trail = g_hash_table_lookup(old, pool[POOL_PATH]);
        trail = trail ? g_array_ref(trail) : g_array_new(FALSE, FALSE, sizeof(double));
        double share = g_ascii_strtod(pool[POOL_MEASURED], NULL);
        g_array_append_val(trail, share);
        if (trail->len > MAX_SAMPLES)
            g_array_remove_index(trail, 0);
        g_hash_table_insert(board->trails, g_strdup(pool[POOL_PATH]), trail);
    }
}

static bool read_pools(Board *board, Shell *shell, GError **error)
{
    Panel *panel = &board->panels[PANEL_POOLS];
    if (!read_panel(board, PANEL_POOLS, shell, MAX_POOLS, error))
        return false;
    g_ptr_array_sort(panel->rows, compare_pools);
    extend_trails(board, panel->rows);
    g_free(board->plan);
    board->plan = *extra_of(panel) ? g_strdup(extra_of(panel)) : NULL;
    return true;
}

bool board_refresh(Board *board, Shell *shell, guint max_queries, guint max_past, GError **error)
{
    return read_pools(board, shell, error) &&
           read_queries(board, PANEL_RUNNING, shell, max_queries, error) &&
           read_queries(board, PANEL_WAITING, shell, max_queries, error) &&
           read_past(board, PANEL_HISTORY, shell, max_past, error) &&
           read_past(board, PANEL_FIRINGS, shell, max_past, error);
}
