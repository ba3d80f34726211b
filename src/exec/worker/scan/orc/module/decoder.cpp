/* The module's Decoder, on the Apache ORC library. */
#include <algorithm>
#include <orc/OrcFile.hh>
#include <utility>

#include "exec/worker/scan/orc/module/fields.h"
#include "exec/worker/scan/orc/module/search.h"
#include "exec/worker/scan/orc/module/transfer.h"

namespace
{

constexpr uint64_t READ_BYTES = 128 << 10;
/* A stripe may be a whole file, so threads share a long one. Each part reads its dictionaries. */
constexpr uint64_t PART_ROWS = 250000;

/* Far more than any codec packs into a byte, and enough for any block. */
constexpr uint64_t MOST_PER_BYTE = 1000, LEAST_ALLOWANCE = 256 << 20;

/* The library may put an exception of its own in the place of the stream's. */
thread_local GError *read_fault;

/* The library believes a damaged length, and does not look at what malloc gives. */
class Memory : public orc::MemoryPool
{
  public:
    explicit Memory(uint64_t file_bytes) : most(LEAST_ALLOWANCE + MOST_PER_BYTE * file_bytes)
    {
    }

    char *malloc(uint64_t size) override
    {
        void *memory = size <= most ? std::malloc(size) : nullptr;
        if (!memory && size)
            throw std::runtime_error("it has a length that is too large");
        return static_cast<char *>(memory);
    }

    void free(char *memory) override
    {
        std::free(memory);
    }

  private:
    uint64_t most;
};

class Stream : public orc::InputStream
{
  public:
    explicit Stream(const FileReader *file) : reader(file)
    {
    }

    uint64_t getLength() const override
    {
        return file_info(reader)->bytes;
    }

    uint64_t getNaturalReadSize() const override
    {
        return READ_BYTES;
    }

    void read(void *buffer, uint64_t length, uint64_t offset) override
    {
        g_clear_error(&read_fault);
        if (file_read(reader, buffer, length, static_cast<int64_t>(offset), &read_fault) !=
            static_cast<int64_t>(length))
            throw std::runtime_error("it is cut short");
    }

    const std::string &getName() const override
    {
        return name;
    }

  private:
    const FileReader *reader;
    std::string name = "the file";
};

/* A transactional table's file has events: what was done, by which write, and to what row. */
const orc::Type &TypeOfRows(const orc::Reader &reader, const ReadOptions *options)
{
    constexpr uint64_t ROW_FIELD = 5;
    constexpr int64_t DELETE_EVENT = 2;
    const orc::Type &root = reader.getType();
    if (!options->is_transactional || root.getKind() != orc::STRUCT ||
        root.getSubtypeCount() != ROW_FIELD + 1 || root.getFieldName(0) != "operation" ||
        root.getFieldName(1) != "originalTransaction" || root.getFieldName(ROW_FIELD) != "row")
        return root;
    const auto facts = reader.getColumnStatistics(root.getSubtype(0)->getColumnId());
    const auto *operations = dynamic_cast<const orc::IntegerColumnStatistics *>(facts.get());
    if (reader.getNumberOfRows() &&
        (!operations || !operations->hasMaximum() || operations->getMaximum() >= DELETE_EVENT))
        throw std::runtime_error("it records deletes, which a compacted file does not");
    return *root.getSubtype(ROW_FIELD);
}

struct Part {
    uint64_t stripe, offset;
    uint64_t first_row, end_row;
    bool starts_stripe, has_index;
};

class File
{
  public:
    File(const FileReader *file, const ReadOptions *options)
        : memory(file_info(file)->bytes),
          reader(orc::createReader(std::make_unique<Stream>(file),
                                   orc::ReaderOptions().setMemoryPool(memory))),
          type(TypeOfRows(*reader, options)), clock(*reader, options->is_iceberg)
    {
        for (uint64_t stripe = 0; stripe < reader->getNumberOfStripes(); stripe++)
            AddParts(stripe, file_info(file)->bytes);
    }

    StoredField *Describe(Contents *contents) const
    {
        const uint64_t rows_in_parts = parts.empty() ? 0 : parts.back().end_row;
        if (rows_in_parts != reader->getNumberOfRows())
            throw std::runtime_error("its stripes do not have the rows that its footer says");
        *contents = {static_cast<int64_t>(rows_in_parts), false, static_cast<guint>(parts.size())};
        return orc_fields(type);
    }

    void Start(const Selection *selection, guint index)
    {
        part = parts.at(index);
        next_row = part.first_row;
        if (!selection->count)
            return;
        clock.EnterStripe(part.stripe);
        std::list<uint64_t> ids;
        for (guint i = 0; i < selection->count; i++)
            ids.push_back(type.getSubtype(selection->fields[i])->getColumnId());
        orc::RowReaderOptions options;
        options.includeTypes(ids)
            .range(part.offset, 1)
            .setUseTightNumericVector(true)
            .setEnableLazyDecoding(true)
            .forcedScaleOnHive11Decimal(OLD_DECIMAL_SCALE);
        /* With a search argument, the library skips all of a stripe that has no index. */
        if (part.has_index)
            options.searchArgument(orc_search(*reader, type, selection->ranges));
        rows = reader->createRowReader(options);
        if (!part.starts_stripe)
            rows->seekToRow(part.first_row);
        if (!batch)
            Prepare(selection);
    }

    uint64_t Read(const duckdb_vector *vectors, int64_t *first_row)
    {
        uint64_t count = duckdb_vector_size();
        if (rows && next_row < part.end_row) {
            const bool has_rows = rows->next(*batch);
            next_row = has_rows ? rows->getRowNumber() : part.end_row;
            count = batch->numElements;
        }
        count = std::min(count, part.end_row - std::min(next_row, part.end_row));
        for (size_t i = 0; count && i < transfers.size(); i++)
            transfers[i].Run(*columns[i], vectors[i], count);
        *first_row = static_cast<int64_t>(next_row);
        next_row += count;
        return count;
    }

  private:
    void AddParts(uint64_t stripe, uint64_t file_bytes)
    {
        const auto facts = reader->getStripe(stripe);
        const uint64_t first = parts.empty() ? 0 : parts.back().end_row;
        const uint64_t count = facts->getNumberOfRows();
        if (count > INT32_MAX || facts->getOffset() > file_bytes ||
            facts->getLength() > file_bytes - facts->getOffset())
            throw std::runtime_error("its footer lists a stripe that it cannot hold");
        /* The library cannot seek in the decimals of the format's unstable version. */
        const bool can_seek = facts->getIndexLength() && reader->getFormatVersion().getMajor() == 0;
        const uint64_t stride = can_seek ? reader->getRowIndexStride() : 0;
        const uint64_t step = stride ? std::max(PART_ROWS / stride, uint64_t{1}) * stride : count;
        for (uint64_t row = 0; row < count; row += step)
            parts.push_back({stripe, facts->getOffset(), first + row,
                             first + std::min(row + step, count), row == 0, stride != 0});
    }

    /* The library gives columns in the file's order. */
    void Prepare(const Selection *selection)
    {
        batch = rows->createRowBatch(duckdb_vector_size());
        auto *fields = &dynamic_cast<orc::StructVectorBatch &>(*batch).fields;
        if (type.getColumnId())
            fields = &dynamic_cast<orc::StructVectorBatch &>(*fields->at(0)).fields;
        std::vector<guint> sorted(selection->fields, selection->fields + selection->count);
        std::sort(sorted.begin(), sorted.end());
        for (guint i = 0; i < selection->count; i++) {
            const guint field = selection->fields[i];
            const auto place =
                std::lower_bound(sorted.begin(), sorted.end(), field) - sorted.begin();
            columns.push_back(fields->at(place));
            transfers.emplace_back(*type.getSubtype(field), clock);
        }
    }

    Memory memory;
    std::unique_ptr<orc::Reader> reader;
    const orc::Type &type; /* of a row */
    Clock clock;
    std::vector<Part> parts;
    Part part{};
    uint64_t next_row = 0;
    std::unique_ptr<orc::RowReader> rows; /* null if the query needs no column */
    std::unique_ptr<orc::ColumnVectorBatch> batch;
    std::vector<orc::ColumnVectorBatch *> columns;
    std::vector<Transfer> transfers;
};

template <class Result, class Action>
Result Attempt(Result failure, GError **error, Action action, const char *preface = "")
{
    try {
        return action();
    } catch (const std::exception &fault) {
        g_autofree char *cause = g_utf8_make_valid(fault.what(), -1);
        if (read_fault)
            g_propagate_error(error, std::exchange(read_fault, nullptr));
        else
            error_set(error, ERR_DATA, "%s%s", preface, cause);
        return failure;
    }
}

void *Open(const FileReader *reader, const ReadOptions *options, GError **error)
{
    char magic[3] = "";
    if (file_read(reader, magic, sizeof magic, 0, error) < 0)
        return nullptr;
    if (memcmp(magic, "ORC", sizeof magic) != 0) {
        error_set(error, ERR_DATA, "it is not an ORC file");
        return nullptr;
    }
    return Attempt<void *>(
        nullptr, error, [&] { return new File(reader, options); },
        "its end is cut short or damaged: ");
}

void Close(void *file)
{
    delete static_cast<File *>(file);
}

StoredField *Describe(void *file, Contents *contents, GError **error)
{
    return Attempt<StoredField *>(nullptr, error,
                                  [&] { return static_cast<File *>(file)->Describe(contents); });
}

bool Start(void *file, const Selection *selection, guint part, GError **error)
{
    return Attempt(false, error, [&] {
        static_cast<File *>(file)->Start(selection, part);
        return true;
    });
}

int64_t Read(void *file, const duckdb_vector *vectors, int64_t *first_row, GError **error)
{
    return Attempt<int64_t>(-1, error, [&] {
        return static_cast<int64_t>(static_cast<File *>(file)->Read(vectors, first_row));
    });
}

} // namespace

extern "C" const Decoder orc_decoder = {Open, Close, Describe, Start, Read};
