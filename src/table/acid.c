#include "table/acid.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "storage/folder.h"
#include "table/properties.h"

#define FOLDER_NAME "^(base|delta|delete_delta)_(-?\\d+)(?:_(\\d+)(?:_\\d+)?)?(?:_v(\\d+))?$"
#define COMPACTION_MARK "_metadata_acid"
#define MAX_MARK_BYTES 1000

typedef enum { ORIGINAL, BASE, DELTA, DELETES } EntryKind;

typedef struct {
    const char *path;
    EntryKind kind;
    int64_t first, last; /* of its writes */
    int64_t compaction;  /* the transaction that made it, or 0 */
} Entry;

void valid_writes_clear(ValidWrites *writes)
{
    g_clear_pointer(&writes->writes.unfinished, g_array_unref);
    g_clear_pointer(&writes->transactions.unfinished, g_array_unref);
}

static bool says(const Table *table, const char *property, const char *value)
{
    const char *found = properties_find_folded(table->properties, property);
    return found && g_ascii_strcasecmp(found, value) == 0;
}

bool table_is_transactional(const Table *table)
{
    return table->format != FORMAT_ICEBERG && says(table, "transactional", "true");
}

static bool has_valid(const ValidIds *ids, int64_t first, int64_t last)
{
    for (guint i = 0; i < ids->unfinished->len && first <= last; i++)
        first += g_array_index(ids->unfinished, int64_t, i) == first;
    return first <= MIN(last, ids->highest);
}

static int64_t number_in(const GMatchInfo *match, int group, int64_t otherwise)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    return digits && *digits ? g_ascii_strtoll(digits, NULL, 10) : otherwise;
}

static Entry entry_of(const GRegex *pattern, const FolderEntry *found)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, found->name, 0, &match))
        return (Entry){.path = found->path};
    int64_t first = number_in(match, 2, 0);
    EntryKind kind = *found->name == 'b'                      ? BASE
                     : g_str_has_prefix(found->name, "delta") ? DELTA
                                                              : DELETES;
    return (Entry){found->path, kind, first, number_in(match, 3, first), number_in(match, 4, 0)};
}

/* A wider delta comes before those that it was compacted from, and a later try before an earlier.
 */
static int compare_entries(const void *first, const void *second)
{
    const Entry *a = first;
    const Entry *b = second;
    if (a->first != b->first)
        return a->first < b->first ? -1 : 1;
    if (a->last != b->last)
        return a->last > b->last ? -1 : 1;
    return (a->compaction < b->compaction) - (a->compaction > b->compaction);
}

/* Less what a compaction has begun and not finished. */
static GArray *read_entries(const GPtrArray *found, const ValidWrites *writes)
{
    g_autoptr(GRegex) pattern = g_regex_new(FOLDER_NAME, 0, 0, NULL);
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint i = 0; i < found->len; i++) {
        Entry entry = entry_of(pattern, found->pdata[i]);
        if (!location_is_hidden(((FolderEntry *)found->pdata[i])->name) &&
            (!entry.compaction || entry.compaction > writes->transactions.highest ||
             has_valid(&writes->transactions, entry.compaction, entry.compaction)))
            g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

/* Otherwise it is that of one INSERT OVERWRITE or TRUNCATE. */
static bool is_compacted(const Entry *base, const ValidWrites *writes, const Storage *data_dirs)
{
    if (writes->are_transactions || base->compaction)
        return true;
    g_autofree char *mark = g_build_filename(base->path, COMPACTION_MARK, NULL);
    g_autofree char *real = storage_resolve(data_dirs, mark, NULL);
    g_autoptr(FileReader) reader = real ? file_open(real, NULL) : NULL;
    char text[MAX_MARK_BYTES + 1] = "";
    return reader && file_read(reader, text, MAX_MARK_BYTES, 0, NULL) > 0 &&
           strstr(text, "\"compacted\"");
}

/* What such a compaction replaces may already be gone. */
static bool check_not_newer(const Entry *entry, const ValidWrites *writes, GError **error)
{
    return (entry->last <= writes->writes.highest &&
            entry->compaction <= writes->transactions.highest) ||
           error_set(error, ERR_WRONG_STATE, "Hive was compacting %s. Run the query again",
                     entry->path);
}

static bool find_base(const GArray *entries, const ValidWrites *writes, const Storage *data_dirs,
                      const Entry **base, GError **error)
{
    for (guint i = entries->len; i-- > 0;) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->kind != BASE)
            continue;
        bool is_whole = is_compacted(entry, writes, data_dirs);
        if (is_whole && !check_not_newer(entry, writes, error))
            return false;
        if (is_whole || has_valid(&writes->writes, entry->last, entry->last)) {
            *base = entry;
            break;
        }
    }
    return true;
}

static bool ask_for_compaction(const Table *table, const Partition *partition, GError **error)
{
    g_autoptr(GString) clause = g_string_new(NULL);
    for (guint i = 0; i < table->partition_keys; i++) {
        g_string_append_printf(clause, "%s%s=", i ? ", " : " PARTITION (",
                               partition_key(table, i)->name);
        text_append_quoted(clause, partition->values[i], '\'');
    }
    error_set(error, ERR_UNSUPPORTED,
              "%s.%s is a transactional table with changes that are not compacted", table->database,
              table->name);
    return error_hint(error, "In Hive, run ALTER TABLE %s.%s%s%s COMPACT 'major'.", table->database,
                      table->name, clause->str, clause->len ? ")" : "");
}

static bool add_files(const Table *table, Partition *partition, const GArray *entries,
                      const ValidWrites *writes, const Storage *data_dirs, GError **error)
{
    const Entry *base = NULL;
    const Entry *before = NULL; /* the last delta that counts */
    if (!find_base(entries, writes, data_dirs, &base, error))
        return false;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        bool counts = entry->kind == ORIGINAL ? !base : entry == base;
        if (entry->kind >= DELTA && (!base || entry->last > base->last) &&
            has_valid(&writes->writes, entry->first, entry->last)) {
            /* Only a compaction is known to leave aborted rows out of a delta of several writes. */
            if (entry->kind == DELETES || !says(table, "transactional_properties", "insert_only") ||
                (entry->first < entry->last && !entry->compaction))
                return ask_for_compaction(table, partition, error);
            if (entry->compaction && !check_not_newer(entry, writes, error))
                return false;
            /* The statements of one transaction each have their own. */
            counts = !before || entry->last > before->last ||
                     (entry->first == before->first && !before->compaction);
            before = counts ? entry : before;
        }
        if (counts && !location_add_files(entry->path, data_dirs, &partition->files, error))
            return false;
    }
    return true;
}

bool acid_list_files(const Table *table, Partition *partition, const ValidWrites *writes,
                     const Storage *data_dirs, GError **error)
{
    partition->files = file_list_new();
    g_autoptr(GError) fault = NULL;
    g_autoptr(GPtrArray) found = location_list_entries(partition->location, data_dirs, &fault);
    if (!found && error_code(fault) != ERR_NOT_FOUND) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    g_autoptr(GArray) entries = found ? read_entries(found, writes) : NULL;
    partition->files.directories += found != NULL;
    return !entries || add_files(table, partition, entries, writes, data_dirs, error);
}
