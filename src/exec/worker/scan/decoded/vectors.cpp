/* In C++ because the C interface has no dictionaries that the engine can see as such. */
#include "exec/worker/scan/decoded/vectors.h"

#include <atomic>
#include <duckdb/common/types/vector.hpp>

extern "C" {
#include "base/decimal.h"
#include "base/text.h"
}

using duckdb::Vector;

struct Dictionary {
    Vector values;
    idx_t size;
    std::string id;
};

static Vector &unwrap(duckdb_vector vector)
{
    return *reinterpret_cast<Vector *>(vector);
}

void vector_set_null(duckdb_vector vector, idx_t row)
{
    duckdb::FlatVector::SetNull(unwrap(vector), row, true);
}

void vector_put_bytes(duckdb_vector vector, duckdb_string_t *strings, idx_t row, const char *bytes,
                      size_t length)
{
    const duckdb::string_t given(length ? bytes : "", static_cast<uint32_t>(length));
    reinterpret_cast<duckdb::string_t *>(strings)[row] =
        given.IsInlined() ? given : duckdb::StringVector::AddStringOrBlob(unwrap(vector), given);
}

bool vector_is_ascii(const char *text, size_t length)
{
    uint64_t bits = 0;
    for (uint64_t word = 0; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        bits |= word;
    }
    while (length--)
        bits |= static_cast<uint8_t>(*text++);
    return !(bits & 0x8080808080808080);
}

void vector_put_text(duckdb_vector vector, duckdb_string_t *strings, idx_t row, const char *text,
                     size_t length, bool is_padded)
{
    while (is_padded && length && text[length - 1] == ' ')
        length--;
    if (vector_is_ascii(text, length) || g_utf8_validate_len(text, length, nullptr)) {
        vector_put_bytes(vector, strings, row, text, length);
        return;
    }
    g_autoptr(GString) decoded = g_string_new(nullptr);
    text_append_decoded(decoded, text, length);
    vector_put_bytes(vector, strings, row, decoded->str, decoded->len);
}

bool vector_put_decimal(void *values, DataType type, idx_t row, __int128 units)
{
    if (type.precision <= 4)
        static_cast<int16_t *>(values)[row] = static_cast<int16_t>(units);
    else if (type.precision <= 9)
        static_cast<int32_t *>(values)[row] = static_cast<int32_t>(units);
    else if (type.precision <= 18)
        static_cast<int64_t *>(values)[row] = static_cast<int64_t>(units);
    else
        memcpy(static_cast<duckdb_hugeint *>(values) + row, &units, sizeof units);
    const __int128 limit = decimal_power(type.precision);
    return units < limit && units > -limit;
}

Dictionary *dictionary_new(duckdb_vector like, idx_t count)
{
    static std::atomic<uint64_t> made;
    auto *dictionary = new Dictionary{Vector(unwrap(like).GetType(), count + 1), count + 1,
                                      "decoded " + std::to_string(made++)};
    duckdb::FlatVector::Validity(dictionary->values).Initialize(count + 1);
    vector_set_null(dictionary_values(dictionary), count);
    return dictionary;
}

void dictionary_free(Dictionary *dictionary)
{
    delete dictionary;
}

duckdb_vector dictionary_values(Dictionary *dictionary)
{
    return reinterpret_cast<duckdb_vector>(&dictionary->values);
}

uint32_t *dictionary_show(Dictionary *dictionary, duckdb_vector vector, idx_t rows)
{
    duckdb::SelectionVector places(rows);
    unwrap(vector).Dictionary(dictionary->values, dictionary->size, places, rows);
    duckdb::DictionaryVector::SetDictionaryId(unwrap(vector), dictionary->id);
    return places.data();
}
