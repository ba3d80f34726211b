/* Moves values from the library's batches into the engine's vectors. */
#pragma once

#include <memory>
#include <orc/Vector.hh>

#include "exec/worker/scan/orc/module/clock.h"

/* Of one of a file's columns. It throws for a value that cannot be right. */
class Transfer
{
  public:
    /* It borrows both. */
    Transfer(const orc::Type &column, Clock &file_clock) : type(column), clock(file_clock)
    {
    }

    void Run(orc::ColumnVectorBatch &batch, duckdb_vector vector, uint64_t rows);

  private:
    void ShowDictionary(orc::EncodedStringVectorBatch &batch, duckdb_vector vector, uint64_t rows);

    const orc::Type &type;
    Clock &clock;
    std::shared_ptr<orc::StringDictionary> seen;
    std::unique_ptr<Dictionary, decltype(&dictionary_free)> dictionary{nullptr, dictionary_free};
};
