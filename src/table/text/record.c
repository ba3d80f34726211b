#include "table/text/record.h"

#include "base/error.h"
#include "base/text.h"
#include "table/format.h"
#include "table/text/fields.h"
#include "table/text/members.h"
#include "table/text/misread.h"
#include "table/text/syntax.h"

#define NUMBERED_KEY "_col"
#define MAX_SHOWN_KEY 60

/* An element, a key or a value goes by the name of what it is in. */
static void add_members(RecordFormat *format, RecordColumn *column, const GPtrArray *members,
                        guint count)
{
    column->count = count;
    column->members = g_new(RecordColumn, count);
    if (column->type.kind == TYPE_STRUCT)
        column->fields = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        const Column *declared = members->pdata[i];
        RecordColumn *member = &column->members[i];
        *member = (RecordColumn){.name = g_strdup(column->fields ? declared->name : column->name),
                                 .type = declared->type};
        member->type.spelling = NULL;
        format->has_binary |= member->type.kind == TYPE_BINARY;
        if (column->fields)
            g_hash_table_insert(column->fields, member->name, member);
        g_autoptr(GPtrArray) inner = datatype_members(declared->type);
        add_members(format, member, inner, inner->len);
    }
}

static void clear_column(RecordColumn *column)
{
    for (guint i = 0; i < column->count; i++)
        clear_column(&column->members[i]);
    g_clear_pointer(&column->fields, g_hash_table_unref);
    g_free(column->members);
    g_free(column->name);
}

bool record_format_init(RecordFormat *format, const Table *table, GError **error)
{
    *format = (RecordFormat){.table = table, .row.type.kind = TYPE_STRUCT};
    add_members(format, &format->row, table->columns, table_data_columns(table));
    return dialect_of_table(table, &format->dialect, error);
}

void record_format_clear(RecordFormat *format)
{
    clear_column(&format->row);
    *format = (RecordFormat){0};
}

static void fold_key(Span key, GString *scratch)
{
    Span name = members_decode(key, scratch);
    if (name.at != scratch->str)
        span_append(g_string_truncate(scratch, 0), name);
    guchar all_bits = 0;
    for (char *at = scratch->str; at < scratch->str + scratch->len; at++) {
        all_bits |= (guchar)*at;
        *at = (char)(g_ascii_isupper(*at) ? *at - 'A' + 'a' : *at);
    }
    if (all_bits & 0x80 && g_utf8_validate(scratch->str, -1, NULL)) {
        g_autofree char *folded = g_utf8_strdown(scratch->str, -1);
        g_string_assign(scratch, folded);
    }
}

/* Hive writes _col0 and so on for the columns of a query that it inserts. */
int record_find_field(const RecordColumn *structure, Span key, GString *scratch)
{
    fold_key(key, scratch);
    if (strlen(scratch->str) < scratch->len)
        return -1;
    const RecordColumn *field = g_hash_table_lookup(structure->fields, scratch->str);
    if (field)
        return (int)(field - structure->members);
    guint64 place = 0;
    return g_str_has_prefix(scratch->str, NUMBERED_KEY) &&
                   g_ascii_string_to_unsigned(scratch->str + strlen(NUMBERED_KEY), 10, 0,
                                              structure->count - 1, &place, NULL)
               ? (int)place
               : -1;
}

static bool is_json(const Record *record)
{
    return record->format->table->format == FORMAT_JSON;
}

static bool refuse_shape(const Record *record, const RecordColumn *column)
{
    return error_set(record->error, ERR_DATA, "the value of %s does not have the shape of its type",
                     column->name);
}

static bool refuse_key(const Record *record, Span key)
{
    g_autofree char *printable = text_printable(key.at, (gssize)key.length);
    g_autofree char *shown = text_shorten(printable, MAX_SHOWN_KEY);
    return error_set(record->error, ERR_DATA,
                     "the table lacks the key %s, and " EXTRA_KEYS_PROPERTY " is false", shown);
}

/* Keys mostly come in the order of the fields, and of two that are the same the last counts. */
static bool split_object(const Record *record, const RecordColumn *column, Span object,
                         Written *fields)
{
    memset(fields, 0, column->count * sizeof *fields);
    int place = -1;
    for (Span rest = members_of(object), key; (key = members_next(&rest)).at;) {
        Span value = members_next(&rest);
        if ((guint)++place >= column->count ||
            !span_is(members_of(key), column->members[place].name))
            place = record_find_field(column, key, record->scratch);
        if (place >= 0)
            fields[place].text = value;
        else if (record->format->dialect.json.refuses_extra_keys)
            return refuse_key(record, key);
    }
    return true;
}

static bool split_json_line(const Record *record, Span line, Written *columns)
{
    const RecordFormat *format = record->format;
    Span object = span_trim(line);
    if (!object.length)
        return format->dialect.json.keeps_empty_lines &&
               split_object(record, &format->row, span_of("{}"), columns);
    if (syntax_is_json_object(object))
        return (record->is_only_counted && !format->dialect.json.refuses_extra_keys) ||
               split_object(record, &format->row, object, columns);
    return !format->dialect.json.skips_malformed &&
           error_set(record->error, ERR_DATA, "it is not one whole JSON object");
}

/* What a spreadsheet saves for an empty row. Without a header, a delimited file is not from one. */
static bool is_filler(const Record *record, Span line)
{
    const RecordFormat *format = record->format;
    const Dialect *dialect = &format->dialect;
    const Mark *separator = record->marks->separators;
    for (const char *at = line.at; at < span_end(line); at++) {
        if (mark_is_at(separator, at, span_end(line)))
            at += separator->length - 1;
        else if (!g_ascii_isspace(*at))
            return false;
    }
    if (!format_is_delimited(format->table->format))
        return dialect->is_strict;
    /* Hive itself writes an empty line for a lone '', and separators alone for a row of them. */
    bool null_is_empty = !*dialect->null_text;
    if (format->row.count == 1 && (null_is_empty || datatype_is_text(format->row.members->type)))
        return false;
    if ((mark_is_byte(separator, HIVE_SEPARATOR) || null_is_empty) && mark_find(separator, line))
        return false;
    return dialect->is_strict && dialect->header_lines;
}

bool record_split_line(Record *record, Span line, Written *columns)
{
    const RecordFormat *format = record->format;
    record->marks = dialect_marks(&format->dialect, line);
    if (is_json(record))
        return split_json_line(record, line, columns);
    if (is_filler(record, line))
        return false;
    bool has_no_field = !line.length && format->table->format == FORMAT_CSV;
    Fields fields = fields_of(record->marks, has_no_field ? (Span){0} : line, 0);
    guint found = 0;
    for (guint i = 0; i < format->row.count; i++) {
        bool takes_rest = format->dialect.last_takes_rest && i == format->row.count - 1;
        columns[i] = (Written){takes_rest ? fields.rest : fields_next(&fields), 1};
        found += columns[i].text.at != NULL;
        if (takes_rest)
            fields.rest = (Span){0};
    }
    return !format->dialect.is_strict ||
           misread_check_line(record, line, columns[0].text,
                              found == format->row.count && !fields.rest.at);
}

/* OpenCSV has no NULL among its strings. */
bool record_is_null(const Record *record, Written value)
{
    return !value.text.at || (record->format->table->format != FORMAT_CSV &&
                              span_is(value.text, record->format->dialect.null_text));
}

bool record_split_struct(const Record *record, const RecordColumn *column, Written value,
                         Written *fields)
{
    if (is_json(record))
        return *value.text.at == '{' ? split_object(record, column, value.text, fields)
                                     : refuse_shape(record, column);
    Fields parts = fields_of(record->marks, value.text, value.level);
    for (guint i = 0; i < column->count; i++)
        fields[i] = (Written){fields_next(&parts), value.level + 1};
    return true;
}

static void add_member(GArray *members, Span text, guint level)
{
    Written member = {text, level};
    g_array_append_val(members, member);
}

bool record_split_collection(const Record *record, const RecordColumn *column, Written value,
                             GArray *members)
{
    bool is_array = column->type.kind == TYPE_ARRAY;
    if (is_json(record)) {
        if (*value.text.at != (is_array ? '[' : '{'))
            return refuse_shape(record, column);
        for (Span rest = members_of(value.text), part; (part = members_next(&rest)).at;)
            add_member(members, part, 0);
        return true;
    }
    Fields parts = fields_of(record->marks, value.text, value.level);
    for (Span part; value.text.length && (part = fields_next(&parts)).at;) {
        if (is_array) {
            add_member(members, part, value.level + 1);
            continue;
        }
        Fields entry = fields_of(record->marks, part, value.level + 1);
        add_member(members, fields_next(&entry), value.level + 2);
        add_member(members, entry.rest, value.level + 2);
    }
    return true;
}

bool record_decode(const Record *record, const RecordColumn *column, Written value, Span *text)
{
    if (!is_json(record)) {
        *text = fields_decode(record->marks, value.text, record->scratch);
        return true;
    }
    if (members_is_container(value.text) &&
        (!datatype_is_text(column->type) || record->format->dialect.json.refuses_nested_strings))
        return refuse_shape(record, column);
    *text = members_decode(value.text, record->scratch);
    return true;
}
