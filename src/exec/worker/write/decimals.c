#include "exec/worker/write/decimals.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/parquet/footer.h"
#include "exec/worker/write/pages.h"
#include "storage/file.h"
#include "table/iceberg/schema.h"

#define INT64_DIGITS 18
#define COPY_BYTES MIB

typedef struct {
    int field_id;
    PageForm form; /* its width is 0 if it stays as it is */
} Leaf;

/* By how much a part of the file has moved and grown. */
typedef struct {
    int64_t start;
    int64_t plain;
    int64_t packed;
} Change;

/*
 * The engine writes the chunks in the footer's order, and then the bloom filters. So the footer is
 * gone through twice: first to copy the file, and then to amend it with the last shift known.
 */
typedef struct {
    IcebergFile *file;
    GArray *leaves;
    int from;
    int to;
    int64_t copied;  /* the old file's bytes that are dealt with */
    int64_t shift;   /* of what follows them */
    GArray *changes; /* one for each chunk */
    guint next;      /* of those, as the footer is amended */
    int fault;       /* an errno */
} Copy;

static void list_leaves(GArray *leaves, const GPtrArray *fields, bool is_repeated)
{
    for (guint i = 0; i < fields->len; i++) {
        const IcebergField *field = fields->pdata[i];
        IcebergType type = field->type;
        if (iceberg_type_is_nested(type)) {
            list_leaves(leaves, field->children, is_repeated || type.kind != ICEBERG_STRUCT);
            continue;
        }
        bool is_fixed = type.kind == ICEBERG_DECIMAL && type.precision > INT64_DIGITS;
        size_t width = is_fixed ? iceberg_decimal_bytes(type.precision) : 0;
        Leaf leaf = {field->id,
                     {.width = width % ENGINE_DECIMAL_BYTES, .is_repeated = is_repeated}};
        g_array_append_val(leaves, leaf);
    }
}

/* These two calls are ones that the meter does not count. */
static void read_next(Copy *copy, int64_t length, GByteArray *bytes)
{
    g_byte_array_set_size(bytes, (guint)length);
    ssize_t got = preadv(copy->from, &(struct iovec){bytes->data, bytes->len}, 1, copy->copied);
    if (got != length && !copy->fault)
        copy->fault = got < 0 ? errno : EIO;
    copy->copied += length;
}

static void append(Copy *copy, const GByteArray *bytes)
{
    for (size_t done = 0; done < bytes->len && !copy->fault;) {
        ssize_t put = writev(copy->to, &(struct iovec){bytes->data + done, bytes->len - done}, 1);
        copy->fault = put < 0 ? errno : 0;
        done += (size_t)MAX(put, 0);
    }
}

static void copy_until(Copy *copy, int64_t end)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    while (copy->copied < end && !copy->fault) {
        read_next(copy, MIN(end - copy->copied, COPY_BYTES), bytes);
        append(copy, bytes);
    }
}

/* Moves to the value of a field in the struct that `in` is at. */
static Compact member(Compact in, int id)
{
    for (CompactField field = {0}; compact_next(&in, &field); compact_skip(&in, field))
        if (field.id == id)
            return in;
    in.failed = true;
    return in;
}

static int64_t integer_of(Compact in, int id)
{
    in = member(in, id);
    return compact_integer(&in);
}

static void skip_struct(Compact *in)
{
    compact_skip(in, (CompactField){.type = COMPACT_STRUCT});
}

static Change narrow_chunk(Copy *copy, Compact details, Leaf leaf)
{
    g_autoptr(GByteArray) chunk = g_byte_array_new();
    g_autoptr(GByteArray) pages = g_byte_array_new();
    copy_until(copy, integer_of(details, DETAILS_FIRST_PAGE));
    read_next(copy, integer_of(details, DETAILS_PACKED_BYTES), chunk);
    leaf.form.codec = (PageCodec)integer_of(details, DETAILS_CODEC);
    int64_t plain = copy->fault ? 0 : pages_narrow(chunk, leaf.form, pages);
    if (plain < 0)
        copy->fault = EBADMSG;
    append(copy, pages);
    Change change = {copy->shift, plain - integer_of(details, DETAILS_PLAIN_BYTES),
                     (int64_t)pages->len - chunk->len};
    if (iceberg_file_stats(copy->file, leaf.field_id))
        iceberg_file_edit_stats(copy->file, leaf.field_id)->bytes += change.packed;
    return change;
}

static void copy_chunks(Copy *copy, Compact footer)
{
    Compact groups = member(footer, FILE_ROW_GROUPS);
    for (size_t count = compact_structs(&groups); count && !copy->fault; count--) {
        Compact chunks = member(groups, GROUP_CHUNKS);
        if (compact_structs(&chunks) != copy->leaves->len)
            copy->fault = EBADMSG;
        for (guint i = 0; i < copy->leaves->len && !copy->fault; i++) {
            Leaf leaf = g_array_index(copy->leaves, Leaf, i);
            Change change = leaf.form.width
                                ? narrow_chunk(copy, member(chunks, CHUNK_DETAILS), leaf)
                                : (Change){.start = copy->shift};
            g_array_append_val(copy->changes, change);
            copy->shift += change.packed;
            skip_struct(&chunks);
        }
        skip_struct(&groups);
    }
}

static void put_changed(GByteArray *out, Compact *in, CompactField field, int64_t change)
{
    compact_put_i64(out, field.id, compact_integer(in) + change);
}

static void amend_statistics(GByteArray *out, Compact *in, size_t width)
{
    compact_put_field(out, DETAILS_STATISTICS, COMPACT_STRUCT);
    for (CompactField field = {0}; compact_next(in, &field);) {
        if (field.type != COMPACT_BINARY) {
            compact_copy(out, in, field);
            continue;
        }
        CompactBytes bound = compact_bytes(in);
        if (bound.length == ENGINE_DECIMAL_BYTES)
            compact_put_bytes(out, field.id,
                              (CompactBytes){bound.at + bound.length - width, width});
    }
    compact_put_stop(out);
}

static void amend_details(const Copy *copy, GByteArray *out, Compact *in, size_t width)
{
    Change change = g_array_index(copy->changes, Change, copy->next);
    compact_put_field(out, CHUNK_DETAILS, COMPACT_STRUCT);
    for (CompactField field = {0}; compact_next(in, &field);) {
        if (field.id == DETAILS_FIRST_PAGE || field.id == DETAILS_DICTIONARY)
            put_changed(out, in, field, change.start);
        else if (field.id == DETAILS_PLAIN_BYTES)
            put_changed(out, in, field, change.plain);
        else if (field.id == DETAILS_PACKED_BYTES)
            put_changed(out, in, field, change.packed);
        else if (field.id == DETAILS_BLOOM_FILTER)
            put_changed(out, in, field, copy->shift);
        else if (field.id == DETAILS_STATISTICS && width)
            amend_statistics(out, in, width);
        else
            compact_copy(out, in, field);
    }
    compact_put_stop(out);
}

/* Returns the change to them all. */
static Change amend_chunks(Copy *copy, GByteArray *out, Compact *in)
{
    Change all = {.start = g_array_index(copy->changes, Change, copy->next).start};
    compact_put_structs(out, GROUP_CHUNKS, compact_structs(in));
    for (guint i = 0; i < copy->leaves->len; i++, copy->next++) {
        for (CompactField field = {0}; compact_next(in, &field);) {
            if (field.id == CHUNK_DETAILS)
                amend_details(copy, out, in, g_array_index(copy->leaves, Leaf, i).form.width);
            else
                compact_copy(out, in, field);
        }
        compact_put_stop(out);
        all.plain += g_array_index(copy->changes, Change, copy->next).plain;
        all.packed += g_array_index(copy->changes, Change, copy->next).packed;
    }
    return all;
}

static void amend_groups(Copy *copy, GByteArray *out, Compact *in)
{
    size_t count = compact_structs(in);
    compact_put_structs(out, FILE_ROW_GROUPS, count);
    for (; count; count--) {
        Change change = {0};
        for (CompactField field = {0}; compact_next(in, &field);) {
            if (field.id == GROUP_CHUNKS)
                change = amend_chunks(copy, out, in);
            else if (field.id == GROUP_START)
                put_changed(out, in, field, change.start);
            else if (field.id == GROUP_PLAIN_BYTES)
                put_changed(out, in, field, change.plain);
            else if (field.id == GROUP_PACKED_BYTES)
                put_changed(out, in, field, change.packed);
            else
                compact_copy(out, in, field);
        }
        compact_put_stop(out);
    }
}

/* Only a leaf has a type. */
static void amend_schema(const Copy *copy, GByteArray *out, Compact *in)
{
    size_t count = compact_structs(in);
    compact_put_structs(out, FILE_SCHEMA, count);
    for (guint leaf = 0; count; count--) {
        size_t width = 0;
        for (CompactField field = {0}; compact_next(in, &field);) {
            if (field.id == ELEMENT_TYPE && leaf < copy->leaves->len)
                width = g_array_index(copy->leaves, Leaf, leaf++).form.width;
            if (field.id == ELEMENT_LENGTH && width) {
                compact_skip(in, field);
                compact_put_i32(out, ELEMENT_LENGTH, (int32_t)width);
            } else {
                compact_copy(out, in, field);
            }
        }
        compact_put_stop(out);
    }
}

static void append_footer(Copy *copy, Compact in)
{
    g_autoptr(GByteArray) out = g_byte_array_new();
    for (CompactField field = {0}; compact_next(&in, &field);) {
        if (field.id == FILE_SCHEMA)
            amend_schema(copy, out, &in);
        else if (field.id == FILE_ROW_GROUPS)
            amend_groups(copy, out, &in);
        else
            compact_copy(out, &in, field);
    }
    compact_put_stop(out);
    uint32_t length = GUINT32_TO_LE(out->len);
    g_byte_array_append(out, (const guint8 *)&length, sizeof length);
    append(copy, g_byte_array_append(out, (const guint8 *)FOOTER_MAGIC, strlen(FOOTER_MAGIC)));
}

static bool copy_file(Copy *copy, GError **error)
{
    int64_t read_before = uplink_metric(METRIC_BYTES_READ);
    g_autoptr(FileReader) reader = footer_open_file(copy->file->path, error);
    g_autoptr(GBytes) bytes = reader ? footer_load(reader, error) : NULL;
    uplink_count(METRIC_BYTES_READ, read_before - uplink_metric(METRIC_BYTES_READ));
    if (!bytes)
        return false;
    gsize length = 0;
    const uint8_t *start = g_bytes_get_data(bytes, &length);
    Compact footer = {.at = start, .end = start + length};
    copy_chunks(copy, footer);
    copy_until(copy, copy->file->bytes - FOOTER_TRAILER_BYTES - (int64_t)length);
    if (!copy->fault)
        append_footer(copy, footer);
    return !copy->fault || error_set(error, ERR_STORAGE, "%s", g_strerror(copy->fault));
}

static bool replace(IcebergFile *file, GArray *leaves, GError **error)
{
    g_autofree char *path = g_strconcat(file->path, ".narrow", NULL);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Change));
    Copy copy = {.file = file, .leaves = leaves, .changes = changes};
    copy.from = open(file->path, O_RDONLY | O_CLOEXEC);
    if (copy.from < 0)
        return error_set(error, ERR_STORAGE, "%s", g_strerror(errno));
    copy.to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool copied = copy.to >= 0 ? copy_file(&copy, error)
                               : error_set(error, ERR_STORAGE, "%s", g_strerror(errno));
    close(copy.from);
    if (copy.to < 0)
        return false;
    int64_t size = lseek(copy.to, 0, SEEK_CUR);
    close(copy.to);
    uplink_count(METRIC_BYTES_WRITTEN, size - file->bytes);
    file->bytes = size;
    return copied && (rename(path, file->path) == 0 ||
                      error_set(error, ERR_STORAGE, "%s", g_strerror(errno)));
}

bool decimals_narrow(IcebergFile *file, const GPtrArray *fields, GError **error)
{
    g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(Leaf));
    list_leaves(leaves, fields, false);
    bool has_any = false;
    for (guint i = 0; i < leaves->len; i++)
        has_any = has_any || g_array_index(leaves, Leaf, i).form.width;
    if (!has_any || !file->rows || replace(file, leaves, error))
        return true;
    g_prefix_error(error, "Cannot write %s: ", file->path);
    return false;
}
