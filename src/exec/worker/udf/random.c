/* hive_rand(seed): each call in a statement deals out one sequence of Java's.
 */
#include "sql/query/function/java/random.h"

#include "exec/worker/runtime/duck.h"
#include "exec/worker/udf/functions.h"

#define NAME "hive_rand"

typedef struct {
    GMutex lock;
    bool is_seeded; /* by the first row, as in Hive */
    JavaRandom random;
} Sequence;

static void clear_sequence(void *sequence)
{
    g_mutex_clear(&((Sequence *)sequence)->lock);
}

static void release_sequence(void *sequence)
{
    g_atomic_rc_box_release_full(sequence, clear_sequence);
}

static void start_sequence(duckdb_bind_info info)
{
    Sequence *sequence = g_atomic_rc_box_new0(Sequence);
    g_mutex_init(&sequence->lock);
    duckdb_scalar_function_set_bind_data(info, sequence, release_sequence);
    duckdb_scalar_function_set_bind_data_copy(info, g_atomic_rc_box_acquire);
}

static void deal(UdfCall *call)
{
    Sequence *sequence = duckdb_scalar_function_get_bind_data(call->info);
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&sequence->lock);
    for (; call->row < call->rows; call->row++) {
        if (!sequence->is_seeded)
            sequence->random = random_seeded(UDF_ARGUMENT(call, int64_t, 0));
        sequence->is_seeded = true;
        UDF_RESULT(call, double) = random_fraction(&sequence->random);
    }
}

const Udf udf_randoms[] = {
    {NAME, "l>d", .chunk = deal, .is_volatile = true, .bind = start_sequence},
    {0},
};

bool udf_needs_one_thread(const char *sql)
{
    return strstr(sql, NAME "(");
}
