/* Lines as Hive's LazySimpleSerDe writes them. Hive itself lets a separator in a value split it. */
#include "base/error.h"
#include "exec/worker/write/format/line.h"

/* Where a value stands. */
typedef struct {
    guint level;      /* of the separator between its own parts */
    uint32_t hazards; /* a bit for each separator that would cut it short */
} Place;

#define EVERY_LEVEL UINT32_MAX

static const Mark *separator_at(const TextLine *line, uint32_t levels, const char *at,
                                const char *end)
{
    for (guint level = 0; level < DIALECT_SEPARATORS; level++)
        if (levels >> level & 1 && mark_is_at(&line->marks->separators[level], at, end))
            return &line->marks->separators[level];
    return NULL;
}

static bool refuse(const Cells *cells, idx_t row, const char *what, GError **error)
{
    cells_refuse(cells, row, what, error);
    return error_hint(error, datatype_is_text(cells->type)
                                 ? "Declare ESCAPED BY, or use other separators or another format."
                                 : "Use other separators, or another format.");
}

/* Hive undoes escapes only in strings. */
static bool append_plain(TextLine *line, const Cells *cells, idx_t row, Place place, GError **error)
{
    const Mark *escape = &line->marks->escape;
    bool is_raw = cells->type.kind == TYPE_BINARY && line->dialect.binary_form == BINARY_RAW;
    bool escapes = escape->length && datatype_is_text(cells->type);
    Span value = is_raw ? cells_bytes(cells, row) : line_value(line, cells, row);
    const char *end = span_end(value);
    const char *copied = value.at;
    for (const char *at = value.at; at < end; at++) {
        if (!line->is_marked[(uint8_t)*at])
            continue;
        bool ends_line = line_is_ended_by(line, *at);
        if (!ends_line && !mark_is_at(escape, at, end) &&
            !separator_at(line, escapes ? EVERY_LEVEL : place.hazards, at, end))
            continue;
        if (!escapes)
            return refuse(cells, row,
                          ends_line ? "its line break would end the row"
                                    : "a separator in it would split it",
                          error);
        span_append(line->text, span_between(copied, at));
        line_append_mark(line, escape);
        g_string_append_c(line->text, !ends_line ? *at : *at == '\n' ? 'n' : 'r');
        copied = at + 1;
    }
    span_append(line->text, span_between(copied, end));
    return true;
}

static bool append_value(TextLine *line, const Cells *cells, idx_t row, Place place,
                         GError **error);

static bool separate(TextLine *line, const Cells *cells, idx_t row, Place place, GError **error)
{
    const Mark *mark = &line->marks->separators[place.level];
    line_append_mark(line, mark);
    return !separator_at(line, place.hazards, mark->bytes, mark->bytes + mark->length) ||
           refuse(cells, row, "its parts have the same separator as what holds it", error);
}

static Place inside(Place place)
{
    return (Place){place.level + 1, place.hazards | 1U << place.level};
}

static bool append_struct(TextLine *line, const Cells *cells, idx_t row, Place place,
                          GError **error)
{
    for (guint i = 0; i < cells->count; i++)
        if ((i && !separate(line, cells, row, place, error)) ||
            !append_value(line, &cells->members[i], row, inside(place), error))
            return false;
    return true;
}

/* Only the first separator of an entry ends its key. */
static bool append_entry(TextLine *line, const Cells *map, idx_t row, idx_t entry, Place place,
                         GError **error)
{
    return append_value(line, &map->members[0], entry, inside(place), error) &&
           separate(line, map, row, place, error) &&
           append_value(line, &map->members[1], entry, (Place){place.level + 1, place.hazards},
                        error);
}

static bool append_collection(TextLine *line, const Cells *cells, idx_t row, Place place,
                              GError **error)
{
    duckdb_list_entry entries = cells_entries(cells, row);
    size_t start = line->text->len;
    for (idx_t i = entries.offset; i < entries.offset + entries.length; i++) {
        if (i > entries.offset && !separate(line, cells, row, place, error))
            return false;
        if (cells->type.kind == TYPE_MAP
                ? !append_entry(line, cells, row, i, inside(place), error)
                : !append_value(line, cells->members, i, inside(place), error))
            return false;
    }
    return !entries.length || line->text->len > start || !line->dialect.is_strict ||
           cells_refuse(cells, row, "an array of one empty element would be read as having none",
                        error);
}

/* One who has NULL defined as nothing has said that the two are the same. */
static bool append_value(TextLine *line, const Cells *cells, idx_t row, Place place, GError **error)
{
    const char *null_text = line->dialect.null_text;
    if (cells_is_null(cells, row)) {
        g_string_append(line->text, null_text);
        return true;
    }
    size_t start = line->text->len;
    if (!(cells->type.kind == TYPE_STRUCT   ? append_struct
          : datatype_is_nested(cells->type) ? append_collection
                                            : append_plain)(line, cells, row, place, error))
        return false;
    Span written = {line->text->str + start, line->text->len - start};
    if (!*null_text || !line->dialect.is_strict || !span_is(written, null_text))
        return true;
    cells_refuse(cells, row, "its text is that of NULL", error);
    return error_hint(error, "With '" STRICT_PROPERTY "'='false' it becomes NULL, as in Hive.");
}

bool delimited_append_row(TextLine *line, idx_t row, GError **error)
{
    const FileDesign *design = line->design;
    for (guint i = 0; i < design->columns; i++) {
        bool takes_rest = line->dialect.last_takes_rest && i + 1 == design->columns;
        if (i)
            line_append_mark(line, line->marks->separators);
        if (!append_value(line, &design->row->members[i], row, (Place){1, !takes_rest}, error))
            return false;
    }
    return true;
}
