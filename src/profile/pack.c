#include "profile/pack.h"

#include <string.h>
#include <zlib.h>

#include "base/units.h"

/* Small tables, as setting them up is most of the cost of a short text. */
#define WINDOW_BITS 12
#define MEMORY_LEVEL 4
#define MAX_TEXT_BYTES (16 * MIB)

/*
 * What profiles have in common, which a short one is too short to learn. Stored profiles cannot be
 * read without the very same bytes, and each has their checksum. To change it, add another.
 */
static const char dictionary[] =
    "\"is_cut\":true,\"through_view\":true,\"spills\":{\"bytes\":,\"memory_limit\":,\"splits\":,"
    "\"bytes_read\":"
    ",\"times\":2},{\"held\":\"cores\",\"query_id\":null,\"user_name\":null,\"pool\":null,\"ms\":"
    "},{\"held\":\"slot\",\"query_id\":\"\",\"user_name\":\"\",\"pool\":\"default\",\"ms\":"
    "{\"limit\":\"MAX_FRACTION\"MAX_READ_RATE\"SCHEDULING_POLICY\"USER_PARALLELISM\"ALLOC_"
    "FRACTION\""
    "unmanaged_parallelism\"starved\"table_wait\"client_"
    "wait\"commit\"remote\"capped\"throttled\"io\"other\""
    "process_wait\"nested loop join\"left join\"semi "
    "join\"window\"union\"write\"limit\"top-n\"sort\"filter\""
    "{\"plan\":\"\",\"timeline\":{\"spans\":[{\"cause\":\"analysis\",\"pool\":\"<unmanaged>\","
    "\"start_ms\":0,\"ms\":"
    "},{\"cause\":\"queue\",\"pool\":\"default\",\"start_ms\":},{\"cause\":\"work\",\"pool\":\""
    "}],\"waits\":[{\"limit\":\"QUERY_PARALLELISM\",\"pool\":\"}],\"waits\":[]},\"holders\":[],"
    "\"operators\":[{\"depth\":0,\"name\":\"compute\",\"rows_in\":},{\"depth\":1,\"name\":"
    "\"aggregate\",\"rows_in\":"
    ",\"rows_out\":1,\"time_us\":},{\"depth\":2,\"name\":\"join\",\"rows_in\":"
    "},{\"depth\":3,\"name\":\"scan\",\"table\":\"default.\",\"rows_out\":000,\"time_us\":"
    "}],\"scans\":[{\"table\":\"default.\",\"files_read\":1,\"files_skipped\":0,\"partitions_"
    "read\":"
    ",\"partitions_skipped_at_least\":,\"partitions_skipped\":0,\"file_bytes\":";

static GBytes *deflate_json(const json_t *facts)
{
    g_autofree char *text = json_dumps(facts, JSON_COMPACT);
    z_stream stream = {0};
    if (!text || deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, WINDOW_BITS, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY) != Z_OK)
        return NULL;
    deflateSetDictionary(&stream, (const Bytef *)dictionary, sizeof dictionary - 1);
    stream.next_in = (Bytef *)text;
    stream.avail_in = (uInt)strlen(text);
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    g_autofree Bytef *packed = stream.next_out = g_malloc(stream.avail_out);
    bool is_whole = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    deflateEnd(&stream);
    return is_whole ? g_bytes_new_take(g_steal_pointer(&packed), stream.total_out) : NULL;
}

static json_t *longest_list(json_t *value)
{
    json_t *longest = json_is_array(value) ? value : NULL;
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member) {
        json_t *list = longest_list(member);
        if (json_array_size(list) > json_array_size(longest))
            longest = list;
    }
    return longest;
}

/* False if there is nothing left to cut. */
static bool cut(json_t *facts)
{
    json_t *list = longest_list(facts);
    size_t length = json_array_size(list);
    for (size_t left = length; left > length * 3 / 4; left--)
        json_array_remove(list, left - 1);
    json_object_set_new(facts, "is_cut", json_true());
    return length > 0;
}

GBytes *profile_pack(const json_t *facts, size_t max_bytes)
{
    g_autoptr(json_t) shortened = NULL;
    GBytes *packed = deflate_json(facts);
    while (packed && g_bytes_get_size(packed) > max_bytes) {
        g_bytes_unref(packed);
        if (!shortened)
            shortened = json_deep_copy(facts);
        packed = cut(shortened) ? deflate_json(shortened) : NULL;
    }
    return packed;
}

json_t *profile_unpack(GBytes *packed)
{
    gsize size = 0;
    z_stream stream = {.next_in = (Bytef *)g_bytes_get_data(packed, &size)};
    stream.avail_in = (uInt)size;
    g_autoptr(GByteArray) text = g_byte_array_new();
    int status = inflateInit(&stream);
    while (status == Z_OK && text->len < MAX_TEXT_BYTES) {
        Bytef piece[4096];
        stream.next_out = piece;
        stream.avail_out = sizeof piece;
        status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_NEED_DICT)
            status =
                inflateSetDictionary(&stream, (const Bytef *)dictionary, sizeof dictionary - 1);
        g_byte_array_append(text, piece, sizeof piece - stream.avail_out);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END ? json_loadb((const char *)text->data, text->len, 0, NULL) : NULL;
}
