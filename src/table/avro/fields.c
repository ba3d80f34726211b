#include "table/avro/fields.h"

#include <string.h>

#include "base/text.h"

#define MAX_CHAR_LENGTH 255
#define MAX_VARCHAR_LENGTH 65535

static const struct {
    const char *type;
    const char *logical; /* NULL for any that no earlier row has, as Avro ignores those */
    TypeKind kind;
    int64_t ticks_per_second;
} leaves[] = {
    {"null", NULL, TYPE_VOID, 0},
    {"boolean", NULL, TYPE_BOOLEAN, 0},
    {"int", "date", TYPE_DATE, 0},
    {"int", NULL, TYPE_INT, 0},
    {"long", "timestamp-millis", TYPE_TIMESTAMP, 1000},
    {"long", "timestamp-micros", TYPE_TIMESTAMP, 1000000},
    {"long", "timestamp-nanos", TYPE_TIMESTAMP, 1000000000},
    {"long", "local-timestamp-millis", TYPE_TIMESTAMP, 1000},
    {"long", "local-timestamp-micros", TYPE_TIMESTAMP, 1000000},
    {"long", "local-timestamp-nanos", TYPE_TIMESTAMP, 1000000000},
    {"long", NULL, TYPE_BIGINT, 0},
    {"float", NULL, TYPE_FLOAT, 0},
    {"double", NULL, TYPE_DOUBLE, 0},
    {"string", "char", TYPE_CHAR, 0},
    {"string", "varchar", TYPE_VARCHAR, 0},
    {"string", NULL, TYPE_STRING, 0},
    {"enum", NULL, TYPE_STRING, 0},
    {"bytes", "decimal", TYPE_DECIMAL, 0},
    {"bytes", NULL, TYPE_BINARY, 0},
    {"fixed", "decimal", TYPE_DECIMAL, 0},
    {"fixed", NULL, TYPE_BINARY, 0},
};

/* Hive also takes it as a string. */
static int64_t size_in(const json_t *notes, const char *name)
{
    const char *text = json_text_of(notes, name);
    return text ? g_ascii_strtoll(text, NULL, 10) : json_integer_of(notes, name);
}

static DataType sized(TypeKind kind, const json_t *notes)
{
    int64_t precision = size_in(notes, kind == TYPE_DECIMAL ? "precision" : "maxLength");
    int64_t scale = size_in(notes, "scale");
    if (kind == TYPE_DECIMAL)
        return precision >= 1 && precision <= DECIMAL_MAX_PRECISION && scale >= 0 &&
                       scale <= precision
                   ? (DataType){kind, (int)precision, (int)scale, NULL}
                   : (DataType){.kind = TYPE_COUNT};
    if (kind != TYPE_CHAR && kind != TYPE_VARCHAR)
        return (DataType){.kind = kind};
    return precision >= 1 && precision <= (kind == TYPE_CHAR ? MAX_CHAR_LENGTH : MAX_VARCHAR_LENGTH)
               ? (DataType){.kind = kind, .precision = (int)precision}
               : (DataType){.kind = TYPE_STRING};
}

/* The reader may say what the writer's plain values mean. */
static void type_leaf(AvroField *field, const AvroShape *reader)
{
    const AvroShape *shape = field->shape;
    const json_t *notes = shape->notes;
    if (!json_text_of(notes, "logicalType") && reader && g_str_equal(reader->type, shape->type))
        notes = reader->notes;
    size_t row = 0;
    while (!g_str_equal(leaves[row].type, shape->type) ||
           (leaves[row].logical && !json_text_is(notes, "logicalType", leaves[row].logical)))
        row++;
    field->stored.type = sized(leaves[row].kind, notes);
    field->ticks_per_second = leaves[row].ticks_per_second;
    field->is_instant = field->ticks_per_second && g_str_has_prefix(leaves[row].logical, "time") &&
                        !json_is_false(json_object_get(notes, "adjust-to-utc"));
}

static AvroField *add_child(AvroField *parent, const char *name, TypeKind kind)
{
    AvroField *child =
        stored_field_new(sizeof *child, name, strlen(name), (DataType){.kind = kind});
    if (parent)
        g_ptr_array_add(parent->stored.children, child);
    return child;
}

static AvroField *add_field(AvroField *parent, const char *name, const AvroShape *declared,
                            const AvroShape *reader);

static const char *name_of(AvroMember member)
{
    return json_text_of(member.field, "name");
}

/* The reader's fields by their folded names, and by their aliases if those are free. */
static GHashTable *index_reader(const AvroShape *writer, const AvroShape *reader)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; reader && i < writer->count; i++)
        g_hash_table_add(written, text_fold(name_of(writer->members[i])));
    for (guint i = 0; reader && i < reader->count; i++)
        g_hash_table_insert(index, text_fold(name_of(reader->members[i])),
                            (AvroMember *)&reader->members[i]);
    for (guint i = 0; reader && i < reader->count; i++) {
        g_autofree char *name = text_fold(name_of(reader->members[i]));
        const json_t *aliases = json_object_get(reader->members[i].field, "aliases");
        for (size_t j = 0; !g_hash_table_contains(written, name) && j < json_array_size(aliases);
             j++) {
            const char *alias = json_string_value(json_array_get(aliases, j));
            if (alias)
                g_hash_table_insert(index, text_fold(alias), (AvroMember *)&reader->members[i]);
        }
    }
    return index;
}

static void add_members(AvroField *record, const AvroShape *reader)
{
    const AvroShape *writer = record->shape;
    g_autoptr(GHashTable) index = index_reader(writer, reader);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < writer->count; i++) {
        AvroMember member = writer->members[i];
        g_autofree char *name = text_fold(name_of(member));
        AvroMember *match = g_hash_table_lookup(index, name);
        if (match && !g_hash_table_add(found, match))
            match = NULL;
        add_field(record, name_of(match ? *match : member), member.shape,
                  match ? match->shape : NULL)
            ->stored.id = member.id;
    }
    for (guint i = 0; reader && i < reader->count; i++) {
        const AvroMember *member = &reader->members[i];
        const json_t *fallback = json_object_get(member->field, "default");
        if (fallback && !g_hash_table_contains(found, member))
            add_field(record, name_of(*member), member->shape, NULL)->fallback = fallback;
    }
}

/* The next that is not null, or NULL. */
static const AvroShape *next_choice(const AvroShape *shape, guint *place)
{
    while (shape && *place < shape->count)
        if (shape->members[(*place)++].shape->kind != SHAPE_NULL)
            return shape->members[*place - 1].shape;
    return NULL;
}

/* A reader may add choices at the end. If it moves one, the tags would be wrong. */
static void add_choices(AvroField *field, const AvroShape *reader)
{
    guint own = 0, theirs = 0;
    for (const AvroShape *choice; (choice = next_choice(field->shape, &own));) {
        const AvroShape *wanted = next_choice(reader, &theirs);
        if (reader && (!wanted || !g_str_equal(wanted->type, choice->type)))
            field->stored.type.kind = TYPE_COUNT;
        if (!field->stored.children->len)
            add_child(field, "tag", TYPE_TINYINT);
        g_autofree char *name = g_strdup_printf("field%u", field->stored.children->len - 1);
        add_field(field, name, choice, wanted);
    }
}

/* Iceberg writes so a map whose keys are not strings. */
static bool is_list_of_pairs(const AvroShape *shape)
{
    const AvroShape *item = shape->members[0].shape;
    return json_text_is(shape->notes, "logicalType", "map") && item->kind == SHAPE_RECORD &&
           item->count == 2;
}

static void add_items(AvroField *field, const AvroShape *reader)
{
    const AvroShape *shape = field->shape;
    const AvroShape *item = shape->members[0].shape;
    bool has_pairs = shape->kind == SHAPE_ARRAY && is_list_of_pairs(shape);
    field->stored.type.kind = shape->kind == SHAPE_MAP || has_pairs ? TYPE_MAP : TYPE_ARRAY;
    if (has_pairs) {
        add_field(field, "key", item->members[0].shape, NULL);
        add_field(field, "value", item->members[1].shape, NULL);
        return;
    }
    if (shape->kind == SHAPE_MAP)
        add_child(field, "key", TYPE_STRING);
    add_field(field, "value", item, reader ? reader->members[0].shape : NULL);
}

static AvroField *add_field(AvroField *parent, const char *name, const AvroShape *declared,
                            const AvroShape *reader)
{
    AvroField *field = add_child(parent, name, TYPE_STRUCT);
    field->declared = declared;
    field->shape = avro_shape_if_present(declared);
    ShapeKind kind = field->shape->kind;
    reader = reader ? avro_shape_if_present(reader) : NULL;
    reader = reader && reader->kind == kind ? reader : NULL;
    if (kind == SHAPE_RECORD)
        add_members(field, reader);
    else if (kind == SHAPE_UNION)
        add_choices(field, reader);
    else if (kind == SHAPE_ARRAY || kind == SHAPE_MAP)
        add_items(field, reader);
    else
        type_leaf(field, reader);
    if (parent && field->stored.type.kind == TYPE_STRUCT && !field->stored.children->len)
        field->stored.type.kind = TYPE_VOID;
    return field;
}

AvroField *avro_fields(const AvroSchema *writer, const AvroSchema *reader)
{
    return add_field(NULL, "", writer->record, reader ? reader->record : NULL);
}
