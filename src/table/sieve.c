#include "table/sieve.h"

#include "base/text.h"

Sieve *sieve_new(void)
{
    Sieve *sieve = g_new0(Sieve, 1);
    for (guint i = 0; i < MAX_SYSTEM_COLUMNS; i++)
        sieve->meshes[i] = (Mesh){INT64_MIN, INT64_MAX, NULL};
    return sieve;
}

void sieve_free(Sieve *sieve)
{
    for (guint i = 0; i < MAX_SYSTEM_COLUMNS; i++)
        g_clear_pointer(&sieve->meshes[i].texts, g_hash_table_unref);
    g_free(sieve);
}

void sieve_keep_range(Sieve *sieve, guint column, int64_t least, int64_t most)
{
    Mesh *mesh = &sieve->meshes[column];
    sieve->columns |= COLUMN_BIT(column);
    mesh->least = MAX(mesh->least, least);
    mesh->most = MIN(mesh->most, most);
}

void sieve_keep_texts(Sieve *sieve, guint column, GHashTable *texts)
{
    Mesh *mesh = &sieve->meshes[column];
    sieve->columns |= COLUMN_BIT(column);
    if (!mesh->texts) {
        mesh->texts = texts;
        return;
    }
    GHashTableIter each;
    void *text = NULL;
    for (g_hash_table_iter_init(&each, mesh->texts); g_hash_table_iter_next(&each, &text, NULL);)
        if (!g_hash_table_contains(texts, text))
            g_hash_table_iter_remove(&each);
    g_hash_table_unref(texts);
}

bool mesh_passes(const Mesh *mesh, Datum datum)
{
    if (datum.kind == DATUM_TEXT)
        return g_hash_table_contains(mesh->texts, datum.text);
    return datum.kind == DATUM_INTEGER && datum.integer >= mesh->least &&
           datum.integer <= mesh->most;
}

/* Each mesh is its column, and then its two bounds, or its texts and a NULL. */
void sieve_write(const Sieve *sieve, GString *data)
{
    for (guint i = 0; i < MAX_SYSTEM_COLUMNS; i++) {
        const Mesh *mesh = &sieve->meshes[i];
        if (!(sieve->columns & COLUMN_BIT(i)))
            continue;
        datum_write(data, datum_of_integer(i));
        if (mesh->texts) {
            g_autoptr(GPtrArray) texts = text_sorted_keys(mesh->texts);
            for (guint j = 0; j <= texts->len; j++)
                datum_write(data, datum_of_text(j < texts->len ? texts->pdata[j] : NULL));
        } else {
            datum_write(data, datum_of_integer(mesh->least));
            datum_write(data, datum_of_integer(mesh->most));
        }
    }
}

static bool read_integer(const char **at, const char *end, int64_t *value)
{
    Datum datum;
    if (!datum_read(at, end, &datum) || datum.kind != DATUM_INTEGER)
        return false;
    *value = datum.integer;
    return true;
}

static bool read_texts(const char **at, const char *end, Sieve *sieve, guint column)
{
    GHashTable *texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Datum datum;
    bool is_whole = false;
    while ((is_whole = datum_read(at, end, &datum)) && datum.kind == DATUM_TEXT)
        g_hash_table_add(texts, g_strdup(datum.text));
    sieve_keep_texts(sieve, column, texts);
    return is_whole && datum.kind == DATUM_NULL;
}

static bool read_mesh(const char **at, const char *end, const GPtrArray *columns, Sieve *sieve)
{
    int64_t column = 0, least = 0, most = 0;
    if (!read_integer(at, end, &column) || column < 0 || column >= columns->len)
        return false;
    DatumKind kind = datum_kind_of(columns->pdata[column]);
    if (kind == DATUM_TEXT)
        return read_texts(at, end, sieve, (guint)column);
    if (kind != DATUM_INTEGER || !read_integer(at, end, &least) || !read_integer(at, end, &most))
        return false;
    sieve_keep_range(sieve, (guint)column, least, most);
    return true;
}

Sieve *sieve_read(const GString *data, const GPtrArray *columns)
{
    g_autoptr(Sieve) sieve = sieve_new();
    for (const char *at = data->str, *end = at + data->len; at < end;)
        if (!read_mesh(&at, end, columns, sieve))
            return NULL;
    return g_steal_pointer(&sieve);
}
