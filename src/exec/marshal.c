#include "exec/marshal.h"

#include "base/column.h"
#include "base/error.h"
#include "table/iceberg/datafile.h"

typedef struct {
    void *part;
    GDestroyNotify free_part;
} Belonging;

struct Belongings {
    GArray *parts;
};

Belongings *belongings_new(void)
{
    Belongings *belongings = g_new(Belongings, 1);
    belongings->parts = g_array_new(FALSE, FALSE, sizeof(Belonging));
    return belongings;
}

void belongings_free(Belongings *belongings)
{
    for (guint i = belongings->parts->len; i-- > 0;) {
        Belonging belonging = g_array_index(belongings->parts, Belonging, i);
        belonging.free_part(belonging.part);
    }
    g_array_unref(belongings->parts);
    g_free(belongings);
}

void *belongings_add(Belongings *belongings, void *part, GDestroyNotify free_part)
{
    if (part)
        g_array_append_vals(belongings->parts, &(Belonging){part, free_part}, 1);
    return part;
}

static json_t *write_list(const Member *member, const GPtrArray *list, bool in_outline)
{
    json_t *array = json_array();
    for (guint i = 0; i < list->len; i++) {
        const void *item = list->pdata[i];
        json_t *written = member->kind == MEMBER_TEXTS ? json_string(item)
                          : member->kind == MEMBER_FILES
                              ? iceberg_file_to_json(item)
                              : marshal_write(member->layout->members, item, in_outline);
        json_array_append_new(array, written ? written : json_null());
    }
    return array;
}

static json_t *write_pointer(const Member *member, void *pointer, bool in_outline)
{
    if (!pointer)
        return json_null();
    if (in_outline && member->is_bulky)
        return member->kind == MEMBER_TEXT     ? json_string("")
               : member->kind == MEMBER_OBJECT ? json_object()
                                               : json_array();
    switch (member->kind) {
    case MEMBER_TEXT:
        return json_string(pointer);
    case MEMBER_OBJECT:
    case MEMBER_ARRAY:
        return json_incref(pointer);
    case MEMBER_STRUCT:
        return marshal_write(member->layout->members, pointer, in_outline);
    case MEMBER_COLUMNS:
        return columns_to_json(pointer);
    default:
        return write_list(member, pointer, in_outline);
    }
}

static json_t *write_member(const Member *member, const void *place, bool in_outline)
{
    switch (member->kind) {
    case MEMBER_FLAG:
        return json_boolean(*(const bool *)place);
    case MEMBER_INT:
    case MEMBER_CHOICE:
        return json_integer(*(const int *)place);
    case MEMBER_INT64:
        return json_integer(*(const int64_t *)place);
    case MEMBER_INLINE:
        return marshal_write(member->layout->members, place, in_outline);
    default:
        return write_pointer(member, *(void *const *)place, in_outline);
    }
}

/* Text that is not UTF-8 is left out, and so is refused at the other end. */
json_t *marshal_write(const Member *members, const void *value, bool in_outline)
{
    json_t *object = json_object();
    for (const Member *member = members; member->name; member++)
        if (!member->is_apart)
            json_object_set_new_nocheck(
                object, member->name,
                write_member(member, (const char *)value + member->offset, in_outline));
    return object;
}

typedef struct {
    Belongings *belongings;
    const char *at_fault; /* the innermost member that could not be read */
} Reader;

static bool read_members(Reader *reader, const Member *members, const json_t *object, void *value);

static bool read_inline(Reader *reader, const Layout *layout, const json_t *object, void *value)
{
    return json_is_object(object) && read_members(reader, layout->members, object, value) &&
           (!layout->is_coherent || layout->is_coherent(value));
}

static void *read_struct(Reader *reader, const Layout *layout, const json_t *object)
{
    void *value = belongings_add(reader->belongings, g_malloc0(layout->size), g_free);
    return read_inline(reader, layout, object, value) ? value : NULL;
}

static GPtrArray *keep_list(const Reader *reader, GPtrArray *list)
{
    return belongings_add(reader->belongings, list, (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *read_list(Reader *reader, const Member *member, const json_t *array)
{
    if (member->kind == MEMBER_COLUMNS)
        return keep_list(reader, json_array_size(array) ? columns_from_json(array) : columns_new());
    GPtrArray *list =
        keep_list(reader, member->kind == MEMBER_FILES ? iceberg_files_new() : g_ptr_array_new());
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *given = json_array_get(array, i);
        void *item = member->kind == MEMBER_TEXTS   ? (void *)json_string_value(given)
                     : member->kind == MEMBER_FILES ? (void *)iceberg_file_from_json(given, NULL)
                                                    : read_struct(reader, member->layout, given);
        if (!item)
            return NULL;
        g_ptr_array_add(list, item);
    }
    return list;
}

static const void *read_pointer(Reader *reader, const Member *member, const json_t *given)
{
    switch (member->kind) {
    case MEMBER_TEXT:
        return json_string_value(given);
    case MEMBER_OBJECT:
        return json_is_object(given) ? given : NULL;
    case MEMBER_ARRAY:
        return json_is_array(given) ? given : NULL;
    case MEMBER_STRUCT:
        return read_struct(reader, member->layout, given);
    default:
        return json_is_array(given) ? read_list(reader, member, given) : NULL;
    }
}

static bool read_int(const json_t *given, int64_t least, int64_t most, int *place)
{
    int64_t number = json_integer_value(given);
    *place = (int)number;
    return json_is_integer(given) && number >= least && number <= most;
}

static bool read_member(Reader *reader, const Member *member, const json_t *given, void *place)
{
    switch (member->kind) {
    case MEMBER_FLAG:
        *(bool *)place = json_is_true(given);
        return json_is_boolean(given);
    case MEMBER_INT:
        return read_int(given, G_MININT, G_MAXINT, place);
    case MEMBER_CHOICE:
        return read_int(given, 0, member->choices - 1, place);
    case MEMBER_INT64:
        *(int64_t *)place = json_integer_value(given);
        return json_is_integer(given);
    case MEMBER_INLINE:
        return read_inline(reader, member->layout, given, place);
    default:
        if (json_is_null(given))
            return member->may_be_null;
        *(const void **)place = read_pointer(reader, member, given);
        return *(const void **)place != NULL;
    }
}

static bool read_members(Reader *reader, const Member *members, const json_t *object, void *value)
{
    for (const Member *member = members; member->name; member++) {
        if (read_member(reader, member, json_object_get(object, member->name),
                        (char *)value + member->offset))
            continue;
        if (!reader->at_fault)
            reader->at_fault = member->name;
        return false;
    }
    return true;
}

bool marshal_read(const Member *members, const json_t *object, void *value, Belongings *belongings,
                  GError **error)
{
    Reader reader = {.belongings = belongings};
    return read_members(&reader, members, object, value) ||
           error_set(error, ERR_INTERNAL, "its member %s is missing or wrong", reader.at_fault);
}
