#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/pace.h"
#include "store/copy.h"

#define LOCK_FILE "lock"
#define APPLICATION_ID 0x50454E53 /* "PENS" */
/* The byte of SQLite's header that is 1 for a rollback journal, and 2 for WAL mode. */
#define JOURNAL_MODE_OFFSET 18

#define CLOSING_TIMEOUT_MS 500
/* Of SQLite's machine, between two checkpoints inside one step. */
#define PACED_INSTRUCTIONS 500

/* The log is copied to the file at the first length, in pages, and must start over at the second.
 */
#define USUAL_LOG_PAGES 1000
#define LONG_LOG_PAGES 4000
#define RESTART_TIMEOUT_MS 50
/* Names that share one only seem to change more often than they do. */
#define NAME_BUCKETS 4093

struct Rows {
    sqlite3_stmt *statement;
};

struct Store {
    sqlite3 *db;
    int lock_fd;
    bool accepted;          /* it was opened for writing, and not refused */
    GHashTable *statements; /* SQL -> Rows */
    GError *failure;
    _Atomic int64_t edition;
    _Atomic int64_t edition_of_all; /* this and the next: the last that changed them */
    _Atomic int64_t edition_of_names[NAME_BUCKETS];
    bool changed;
    bool in_doubt;
    bool was_restored;
    void (*hurry)(void *readers);
    void *readers;
    int restart_at; /* the length of the log */
};

static bool check(Store *store, int status)
{
    bool fine = status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE;
    if (!fine && !store->failure) {
        int cause = status == SQLITE_IOERR ? sqlite3_system_errno(store->db) : 0;
        error_set(&store->failure, ERR_STORAGE, "The sys database failed: %s%s%s",
                  sqlite3_errmsg(store->db), cause ? ": " : "", cause ? g_strerror(cause) : "");
    }
    return fine;
}

static void run_script(Store *store, const char *sql)
{
    if (!store->failure)
        check(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL));
}

static bool report(Store *store, GError **error)
{
    if (!store->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&store->failure));
    return false;
}

static void rows_free(void *data)
{
    Rows *rows = data;
    sqlite3_finalize(rows->statement);
    g_free(rows);
}

static Store *store_new(void)
{
    Store *store = g_new0(Store, 1);
    store->lock_fd = -1;
    store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, rows_free);
    return store;
}

static void connect_to_file(Store *store, const char *path, int flags)
{
    if (check(store, sqlite3_open_v2(path, &store->db, flags | SQLITE_OPEN_NOMUTEX, NULL)))
        sqlite3_busy_timeout(store->db, STORE_BUSY_TIMEOUT_MS);
    run_script(store, "PRAGMA temp_store = MEMORY; PRAGMA secure_delete = ON");
}

static void connect_to(Store *store, const char *state_dir, int flags)
{
    g_autofree char *path = g_build_filename(state_dir, STORE_FILE, NULL);
    connect_to_file(store, path, flags);
}

/* The kernel drops the lock when the server dies, however it dies. */
static bool lock_folder(Store *store, const char *state_dir, GError **error)
{
    g_autofree char *path = g_build_filename(state_dir, LOCK_FILE, NULL);
    store->lock_fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (store->lock_fd >= 0 && flock(store->lock_fd, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return error_set(error, ERR_WRONG_STATE,
                         "The state folder %s is locked: another penstockd is using it", state_dir);
    return error_set(error, ERR_STORAGE, "Cannot lock %s: %s", path, g_strerror(errno));
}

int64_t store_number(Store *store, const char *sql)
{
    Rows *rows = store_query(store, sql, "");
    int64_t value = store_next(store, rows) ? store_integer(rows, 0) : 0;
    if (rows)
        sqlite3_reset(rows->statement);
    return value;
}

static bool has_log(const char *state_dir)
{
    g_autofree char *path = g_build_filename(state_dir, STORE_FILE "-wal", NULL);
    struct stat status;
    return stat(path, &status) == 0 && status.st_size > 0;
}

/* A server's file is in WAL mode and a copy is not. */
static bool is_copy(const char *state_dir)
{
    g_autofree char *path = g_build_filename(state_dir, STORE_FILE, NULL);
    char mode = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool found = fd >= 0 && pread(fd, &mode, 1, JOURNAL_MODE_OFFSET) == 1 && mode == 1;
    if (fd >= 0)
        close(fd);
    return found;
}

/* SQLite would replay the log of a server that crashed onto a copy in its file's place. */
static bool check_log_belongs(const Store *store, const char *state_dir, GError **error)
{
    g_autofree char *path = g_build_filename(state_dir, STORE_FILE, NULL);
    return !store->was_restored ||
           error_set(error, ERR_STORAGE,
                     "%s is a restored copy, but " STORE_FILE "-wal beside it is the log of the "
                     "database that it replaced. Remove " STORE_FILE "-wal and " STORE_FILE "-shm",
                     path);
}

static int latest_format(const Migration *migrations)
{
    const Migration *last = migrations;
    while (last[1].sql)
        last++;
    return last->format;
}

static bool read_format(Store *store, const Migration *migrations, int *format, GError **error)
{
    *format = (int)store_number(store, "PRAGMA user_version");
    bool ours = store_number(store, "PRAGMA application_id") == APPLICATION_ID ||
                (*format == 0 && store_number(store, "SELECT count(*) FROM sqlite_schema") == 0);
    if (!report(store, error))
        return false;
    if (!ours || *format < 0)
        return error_set(error, ERR_STORAGE, "%s is not a Penstock sys database", STORE_FILE);
    if (*format && *format < migrations->format)
        return error_set(error, ERR_STORAGE,
                         "The sys database has format %d, which no release of Penstock has made. "
                         "It is unchanged",
                         *format);
    if (*format > latest_format(migrations))
        return error_set(error, ERR_STORAGE,
                         "The sys database has format %d, from a newer Penstock; this one reads up "
                         "to format %d. It is unchanged: run the newer Penstock, or restore a copy "
                         "from before the upgrade",
                         *format, latest_format(migrations));
    return true;
}

static bool keep_old_format(const char *state_dir, const Migration *migrations, int format,
                            GError **error)
{
    if (format == 0 || format == latest_format(migrations))
        return true;
    g_autofree char *name = g_strdup_printf("sys-format-%d.bak", format);
    if (!store_copy_keep(state_dir, name, error)) {
        g_prefix_error(error, "The sys database is not migrated, as that takes a copy first. ");
        return false;
    }
    log_info("Migrating the sys database from format %d to %d; the old one is kept as %s/%s",
             format, latest_format(migrations), state_dir, name);
    return true;
}

static bool migrate(Store *store, const Migration *migrations, int format, GError **error)
{
    run_script(store, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; "
                      "PRAGMA foreign_keys = ON; PRAGMA journal_size_limit = 16777216");
    store_begin(store);
    for (const Migration *migration = migrations; migration->sql; migration++) {
        if (migration->format <= format)
            continue;
        g_autofree char *stamp = g_strdup_printf("PRAGMA application_id = %d; "
                                                 "PRAGMA user_version = %d",
                                                 APPLICATION_ID, migration->format);
        run_script(store, migration->sql);
        run_script(store, stamp);
    }
    run_script(store, embedded_views);
    return store_end(store, error);
}

Store *store_open(const char *state_dir, GError **error)
{
    return store_open_with(state_dir, embedded_migrations, error);
}

Store *store_open_with(const char *state_dir, const Migration *migrations, GError **error)
{
    g_autoptr(Store) store = store_new();
    if (!lock_folder(store, state_dir, error))
        return NULL;
    bool found_log = has_log(state_dir);
    store->was_restored = is_copy(state_dir);
    if (found_log && !check_log_belongs(store, state_dir, error))
        return NULL;
    connect_to(store, state_dir, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    int format = 0;
    if (read_format(store, migrations, &format, error) &&
        keep_old_format(state_dir, migrations, format, error)) {
        store->accepted = migrate(store, migrations, format, error);
        return store->accepted ? g_steal_pointer(&store) : NULL;
    }
    /* Closing would fold the log into a file that has to stay as it is. */
    if (found_log && store->db)
        sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    return NULL;
}

static int on_progress(void *unused G_GNUC_UNUSED)
{
    pace_point();
    return 0;
}

Store *store_open_reader(const char *state_dir, GError **error)
{
    g_autoptr(Store) store = store_new();
    connect_to(store, state_dir, SQLITE_OPEN_READONLY);
    if (store->db)
        sqlite3_progress_handler(store->db, PACED_INSTRUCTIONS, on_progress, NULL);
    run_script(store, embedded_views);
    /* A first read opens every file that later ones need, before a sandbox could forbid it. */
    store_number(store, "SELECT count(*) FROM databases");
    return report(store, error) ? g_steal_pointer(&store) : NULL;
}

Store *store_open_copy(const char *path, GError **error)
{
    g_autoptr(Store) store = store_new();
    connect_to_file(store, path, SQLITE_OPEN_READWRITE);
    return report(store, error) ? g_steal_pointer(&store) : NULL;
}

/* Reads that overlap would never leave the log a moment in which to start over, unless it waits. */
static int on_commit(void *data, sqlite3 *db, const char *name, int pages)
{
    Store *store = data;
    if (pages < LONG_LOG_PAGES)
        store->restart_at = LONG_LOG_PAGES;
    else
        store->hurry(store->readers);
    if (pages >= store->restart_at) {
        store->restart_at = pages + USUAL_LOG_PAGES;
        sqlite3_busy_timeout(db, RESTART_TIMEOUT_MS);
        sqlite3_wal_checkpoint_v2(db, name, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
        sqlite3_busy_timeout(db, STORE_BUSY_TIMEOUT_MS);
    } else if (pages >= USUAL_LOG_PAGES) {
        sqlite3_wal_checkpoint_v2(db, name, SQLITE_CHECKPOINT_PASSIVE, NULL, NULL);
    }
    return SQLITE_OK;
}

void store_bound_log(Store *store, void (*hurry)(void *readers), void *readers)
{
    store->hurry = hurry;
    store->readers = readers;
    sqlite3_wal_hook(store->db, on_commit, store);
}

bool store_fold_log(Store *store, bool empties)
{
    if (store->hurry)
        store->hurry(store->readers);
    sqlite3_busy_timeout(store->db, RESTART_TIMEOUT_MS);
    int status = sqlite3_wal_checkpoint_v2(
        store->db, "main", empties ? SQLITE_CHECKPOINT_TRUNCATE : SQLITE_CHECKPOINT_FULL, NULL,
        NULL);
    sqlite3_busy_timeout(store->db, STORE_BUSY_TIMEOUT_MS);
    return status != SQLITE_BUSY && check(store, status);
}

struct sqlite3 *store_connection(const Store *store)
{
    return store->db;
}

void store_close(Store *store)
{
    g_hash_table_unref(store->statements);
    /* Closing folds the log into the file only if no executor still has it open. */
    if (store->accepted) {
        sqlite3_busy_timeout(store->db, CLOSING_TIMEOUT_MS);
        sqlite3_wal_checkpoint_v2(store->db, "main", SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
    }
    sqlite3_close(store->db);
    if (store->lock_fd >= 0)
        close(store->lock_fd);
    g_clear_error(&store->failure);
    g_free(store);
}

void store_begin(Store *store)
{
    store_run(store, "BEGIN", "");
}

static void commit(Store *store)
{
    for (sqlite3_stmt *open = NULL; (open = sqlite3_next_stmt(store->db, open));)
        sqlite3_reset(open);
    store_run(store, "COMMIT", "");
}

bool store_renew(Store *store)
{
    g_assert(!store->accepted);
    commit(store);
    store_begin(store);
    return !store->failure;
}

bool store_end(Store *store, GError **error)
{
    commit(store);
    store->in_doubt = sqlite3_extended_errcode(store->db) == SQLITE_IOERR_FSYNC;
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    if (store->changed)
        store->edition++;
    store->changed = false;
    return report(store, error);
}

static int64_t next_edition(Store *store)
{
    g_assert(store->accepted);
    store->changed = true;
    return store->edition + 1;
}

static guint bucket_of(const char *database, const char *name)
{
    return (g_str_hash(database) * 31 + g_str_hash(name)) % NAME_BUCKETS;
}

void store_note_change(Store *store)
{
    store->edition_of_all = next_edition(store);
}

void store_note_table_change(Store *store, const char *database, const char *name)
{
    store->edition_of_names[bucket_of(database, name)] = next_edition(store);
}

int64_t store_edition(const Store *store)
{
    return store->edition;
}

int64_t store_table_edition(const Store *store, const char *database, const char *name)
{
    int64_t of_all = store->edition_of_all;
    int64_t of_name = store->edition_of_names[bucket_of(database, name)];
    return MAX(of_all, of_name);
}

bool store_was_restored(const Store *store)
{
    return store->was_restored;
}

bool store_is_in_doubt(const Store *store)
{
    return store->in_doubt;
}

bool store_is_writable(const Store *store)
{
    return store->accepted;
}

bool store_has_failed(const Store *store)
{
    return store->failure != NULL;
}

void store_fail(Store *store, GError *error)
{
    if (store->failure)
        g_error_free(error);
    else
        store->failure = error;
}

void store_reject_row(Store *store, const char *table)
{
    store_fail(store, g_error_new(PENSTOCK_ERROR, ERR_STORAGE,
                                  "The sys database has a damaged row in %s", table));
}

/* The analyzer sees va_start only in the first file of a run. */
/* NOLINTBEGIN(clang-analyzer-valist.Uninitialized) */
static int bind_parameter(sqlite3_stmt *statement, int index, char type, va_list *args)
{
    if (type == 't')
        return sqlite3_bind_text(statement, index, va_arg(*args, const char *), -1,
                                 SQLITE_TRANSIENT);
    if (type == 'j')
        return sqlite3_bind_text(statement, index,
                                 json_dumps(va_arg(*args, json_t *), JSON_COMPACT), -1, free);
    if (type == 'B') {
        GBytes *bytes = va_arg(*args, GBytes *);
        return sqlite3_bind_blob64(statement, index, g_bytes_get_data(bytes, NULL),
                                   g_bytes_get_size(bytes), SQLITE_TRANSIENT);
    }
    if (type == 'b')
        return sqlite3_bind_int(statement, index, va_arg(*args, int));
    if (type == 'i' || type == 'I') {
        int64_t value = va_arg(*args, int64_t);
        return type == 'I' && value < 0 ? sqlite3_bind_null(statement, index)
                                        : sqlite3_bind_int64(statement, index, value);
    }
    double value = va_arg(*args, double);
    return type == 'D' && value < 0 ? sqlite3_bind_null(statement, index)
                                    : sqlite3_bind_double(statement, index, value);
}
/* NOLINTEND(clang-analyzer-valist.Uninitialized) */

static Rows *prepare(Store *store, const char *sql)
{
    if (store->failure)
        return NULL;
    Rows *rows = g_hash_table_lookup(store->statements, sql);
    if (!rows) {
        sqlite3_stmt *statement = NULL;
        if (!check(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL)))
            return NULL;
        rows = g_new(Rows, 1);
        rows->statement = statement;
        g_hash_table_insert(store->statements, g_strdup(sql), rows);
    }
    sqlite3_reset(rows->statement);
    return rows;
}

Rows *store_query(Store *store, const char *sql, const char *types, ...)
{
    Rows *rows = prepare(store, sql);
    va_list args;
    va_start(args, types);
    for (int i = 0; rows && types[i]; i++)
        check(store, bind_parameter(rows->statement, i + 1, types[i], &args));
    va_end(args);
    return rows;
}

Rows *store_query_with(Store *store, const char *sql, json_t *values)
{
    Rows *rows = prepare(store, sql);
    if (!rows)
        return NULL;
    int index = 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (values, name, value) {
        if (json_is_integer(value))
            sqlite3_bind_int64(rows->statement, ++index, json_integer_value(value));
        else
            sqlite3_bind_text(rows->statement, ++index, json_string_value(value), -1,
                              SQLITE_TRANSIENT);
    }
    return rows;
}

bool store_next(Store *store, Rows *rows)
{
    if (store->failure || !pace_check(&store->failure))
        return false;
    int status = sqlite3_step(rows->statement);
    return check(store, status) && status == SQLITE_ROW;
}

int store_width(Rows *rows)
{
    return sqlite3_column_count(rows->statement);
}

const char *store_column_name(Rows *rows, int column)
{
    return sqlite3_column_name(rows->statement, column);
}

json_t *store_value(Rows *rows, int column)
{
    switch (sqlite3_column_type(rows->statement, column)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(rows->statement, column));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(rows->statement, column));
    case SQLITE_TEXT:
        return json_string(store_text(rows, column));
    default:
        return json_null();
    }
}

json_t *store_row(Rows *rows)
{
    json_t *row = json_object();
    for (int i = 0; i < store_width(rows); i++)
        json_object_set_new(row, store_column_name(rows, i), store_value(rows, i));
    return row;
}

GBytes *store_bytes(Rows *rows, int column)
{
    const void *bytes = sqlite3_column_blob(rows->statement, column);
    return g_bytes_new(bytes, (gsize)sqlite3_column_bytes(rows->statement, column));
}

const char *store_text(Rows *rows, int column)
{
    return (const char *)sqlite3_column_text(rows->statement, column);
}

json_t *store_object(Store *store, Rows *rows, int column, const char *table)
{
    json_t *object = json_loads(store_text(rows, column), 0, NULL);
    if (json_is_object(object))
        return object;
    json_decref(object);
    store_reject_row(store, table);
    return json_object();
}

GPtrArray *store_texts(Store *store, Rows *rows)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    while (store_next(store, rows))
        g_ptr_array_add(texts, g_strdup(store_text(rows, 0)));
    return texts;
}

static bool is_null(Rows *rows, int column)
{
    return sqlite3_column_type(rows->statement, column) == SQLITE_NULL;
}

int64_t store_integer(Rows *rows, int column)
{
    return is_null(rows, column) ? -1 : sqlite3_column_int64(rows->statement, column);
}

double store_double(Rows *rows, int column)
{
    return is_null(rows, column) ? -1 : sqlite3_column_double(rows->statement, column);
}
