/* The module's Encoder, on the Apache ORC library. */
#include <algorithm>
#include <orc/OrcFile.hh>

#include "exec/worker/scan/orc/module/host.h"

extern "C" {
#include "exec/worker/write/format/encoder.h"
#include "table/properties.h"
}

namespace
{

constexpr uint64_t WRITE_BYTES = 128 << 10, BLOCK_BYTES = 64 << 10;
constexpr int64_t MOST_STRIPE_BYTES = 64 << 20;
constexpr int MOST_DIGITS_OF_INT64 = 18;
constexpr const char *CODEC_PROPERTY = "orc.compress";

/* Thrown once the file's `fault` is set. */
struct Fault : std::exception {
};

class Stream : public orc::OutputStream
{
  public:
    Stream(Outfile *out, GError **out_fault) : file(out), fault(out_fault), name(out->path)
    {
    }

    uint64_t getLength() const override
    {
        return file->bytes;
    }

    uint64_t getNaturalWriteSize() const override
    {
        return WRITE_BYTES;
    }

    void write(const void *bytes, size_t length) override
    {
        if (!outfile_write(file, bytes, length, fault))
            throw Fault();
    }

    const std::string &getName() const override
    {
        return name;
    }

    void close() override
    {
    }

  private:
    Outfile *file;
    GError **fault;
    std::string name;
};

std::unique_ptr<orc::Type> TypeOf(const Cells &cells);

std::unique_ptr<orc::Type> StructOf(const Cells *members, guint count)
{
    auto type = orc::createStructType();
    for (guint i = 0; i < count; i++)
        type->addStructField(members[i].name, TypeOf(members[i]));
    return type;
}

std::unique_ptr<orc::Type> TypeOf(const Cells &cells)
{
    const DataType type = cells.type;
    if (type.kind == TYPE_STRUCT)
        return StructOf(cells.members, cells.count);
    if (type.kind == TYPE_ARRAY)
        return orc::createListType(TypeOf(cells.members[0]));
    if (type.kind == TYPE_MAP)
        return orc::createMapType(TypeOf(cells.members[0]), TypeOf(cells.members[1]));
    /* The library spells the others as Hive does. */
    g_autofree char *spelling = datatype_format(type);
    return orc::Type::buildTypeFromString(spelling);
}

bool ReadCodec(const Table *table, orc::CompressionKind *codec, GError **error)
{
    static const std::pair<const char *, orc::CompressionKind> codecs[] = {
        {"zlib", orc::CompressionKind_ZLIB}, {"snappy", orc::CompressionKind_SNAPPY},
        {"zstd", orc::CompressionKind_ZSTD}, {"lz4", orc::CompressionKind_LZ4},
        {"none", orc::CompressionKind_NONE},
    };
    const char *name = properties_find_folded(table->properties, CODEC_PROPERTY);
    name = name ? name : properties_find_folded(table->serde_properties, CODEC_PROPERTY);
    for (const auto &known : codecs)
        if (!name || g_ascii_strcasecmp(name, known.first) == 0) {
            *codec = known.second;
            return true;
        }
    return error_set(
        error, ERR_UNSUPPORTED,
        "The table's %s is %s, but only zlib, snappy, zstd, lz4 and none can be written",
        CODEC_PROPERTY, name);
}

class OrcFile
{
  public:
    OrcFile(const FileDesign &file_design, Outfile *file)
        : design(file_design), stream(file, &fault)
    {
    }

    OrcFile(const OrcFile &) = delete;
    OrcFile &operator=(const OrcFile &) = delete;

    /* The library may put an exception of its own in the place of ours. */
    template <typename Step> bool Try(GError **error, Step step)
    {
        try {
            step();
            return true;
        } catch (const std::exception &exception) {
            if (!fault)
                error_set(&fault, ERR_INTERNAL, "Cannot write ORC: %s", exception.what());
            g_propagate_error(error, fault);
            fault = nullptr;
            return false;
        }
    }

    /* On a clock in GMT, a reader in any zone shows the times as they stand. */
    void Begin()
    {
        orc::CompressionKind codec = orc::CompressionKind_NONE;
        if (!ReadCodec(design.table, &codec, &fault))
            throw Fault();
        orc::WriterOptions options;
        options.setCompression(codec).setCompressionBlockSize(BLOCK_BYTES).setTimezoneName("GMT");
        options.setStripeSize(std::min(design.buffer_bytes, MOST_STRIPE_BYTES));
        options.setDictionaryKeySizeThreshold(0.8);
        type = StructOf(design.row->members, design.columns);
        writer = orc::createWriter(*type, &stream, options);
        batch = writer->createRowBatch(1);
    }

    void Add(idx_t first, idx_t end)
    {
        auto &rows = static_cast<orc::StructVectorBatch &>(*batch);
        rows.clear();
        rows.resize(end - first);
        rows.numElements = end - first;
        std::fill_n(rows.notNull.data(), rows.numElements, 1);
        for (guint i = 0; i < design.columns; i++)
            for (idx_t row = first; row < end; row++)
                Append(*rows.fields[i], design.row->members[i], row, false);
        writer->add(rows);
    }

    void Finish()
    {
        writer->close();
    }

  private:
    /* A struct's fields have a row for each of its own, NULL or not. */
    void Append(orc::ColumnVectorBatch &values, const Cells &cells, idx_t row, bool is_in_null)
    {
        const uint64_t at = values.numElements++;
        if (at >= values.capacity)
            values.resize(2 * at + 1);
        const bool is_null = is_in_null || cells_is_null(&cells, row);
        values.notNull[at] = static_cast<char>(!is_null);
        values.hasNulls |= is_null;
        if (cells.type.kind == TYPE_STRUCT) {
            for (guint i = 0; i < cells.count; i++)
                Append(*static_cast<orc::StructVectorBatch &>(values).fields[i], cells.members[i],
                       row, is_null);
        } else if (cells.count) {
            AppendEntries(values, at, cells,
                          is_null ? duckdb_list_entry{} : cells_entries(&cells, row));
        } else if (!is_null) {
            Put(values, at, cells, row);
        }
    }

    void AppendEntries(orc::ColumnVectorBatch &values, uint64_t at, const Cells &cells,
                       duckdb_list_entry entries)
    {
        auto *map = dynamic_cast<orc::MapVectorBatch *>(&values);
        auto *list = dynamic_cast<orc::ListVectorBatch *>(&values);
        orc::ColumnVectorBatch &elements = map ? *map->elements : *list->elements;
        orc::DataBuffer<int64_t> &offsets = map ? map->offsets : list->offsets;
        offsets[at] = static_cast<int64_t>(elements.numElements);
        for (idx_t i = entries.offset; i < entries.offset + entries.length; i++) {
            if (map)
                Append(*map->keys, cells.members[0], i, false);
            Append(elements, cells.members[cells.count - 1], i, false);
        }
        offsets[at + 1] = static_cast<int64_t>(elements.numElements);
    }

    void Put(orc::ColumnVectorBatch &values, uint64_t at, const Cells &cells, idx_t row)
    {
        const DataType kind = cells.type;
        if (datatype_is_time(kind) && !cells_check_calendar(&cells, row, &fault))
            throw Fault();
        if (kind.kind == TYPE_TIMESTAMP) {
            PutTime(static_cast<orc::TimestampVectorBatch &>(values), at, cells, row);
        } else if (kind.kind == TYPE_DECIMAL && kind.precision <= MOST_DIGITS_OF_INT64) {
            static_cast<orc::Decimal64VectorBatch &>(values).values[at] =
                static_cast<int64_t>(cells_units(&cells, row));
        } else if (kind.kind == TYPE_DECIMAL) {
            const __int128 units = cells_units(&cells, row);
            static_cast<orc::Decimal128VectorBatch &>(values).values[at] =
                orc::Int128(static_cast<int64_t>(units >> 64), static_cast<uint64_t>(units));
        } else if (datatype_is_real(kind)) {
            static_cast<orc::DoubleVectorBatch &>(values).data[at] = cells_real(&cells, row);
        } else if (datatype_is_text(kind) || kind.kind == TYPE_BINARY) {
            auto &strings = static_cast<orc::StringVectorBatch &>(values);
            const Span text = cells_bytes(&cells, row);
            strings.data[at] = const_cast<char *>(text.at);
            strings.length[at] = static_cast<int64_t>(text.length);
        } else {
            static_cast<orc::LongVectorBatch &>(values).data[at] = cells_integer(&cells, row);
        }
    }

    void PutTime(orc::TimestampVectorBatch &times, uint64_t at, const Cells &cells, idx_t row)
    {
        const int64_t micros = cells_integer(&cells, row);
        const int64_t seconds = divide_down(micros, G_USEC_PER_SEC);
        const int64_t fraction = micros - seconds * G_USEC_PER_SEC;
        if (seconds == -1 && fraction >= G_TIME_SPAN_MILLISECOND) {
            cells_refuse(&cells, row, "ORC stores the last second of 1969 as the first of 1970",
                         &fault);
            throw Fault();
        }
        times.data[at] = seconds;
        times.nanoseconds[at] = fraction * 1000;
    }

    const FileDesign &design;
    GError *fault = nullptr;
    Stream stream;
    std::unique_ptr<orc::Type> type;
    std::unique_ptr<orc::Writer> writer;
    std::unique_ptr<orc::ColumnVectorBatch> batch;
};

bool Check(const FileDesign *design, GError **error)
{
    orc::CompressionKind codec = orc::CompressionKind_NONE;
    return ReadCodec(design->table, &codec, error);
}

void *Begin(const FileDesign *design, Outfile *out, GError **error)
{
    auto file = std::make_unique<OrcFile>(*design, out);
    return file->Try(error, [&] { file->Begin(); }) ? file.release() : nullptr;
}

bool Add(void *state, idx_t first, idx_t end, GError **error)
{
    auto *file = static_cast<OrcFile *>(state);
    return file->Try(error, [&] { file->Add(first, end); });
}

bool Finish(void *state, GError **error)
{
    auto *file = static_cast<OrcFile *>(state);
    return file->Try(error, [&] { file->Finish(); });
}

void Free(void *state)
{
    delete static_cast<OrcFile *>(state);
}

} // namespace

extern "C" const Encoder orc_encoder = {".orc", Check, Begin, Add, Finish, Free};
