/* Gives an ORC file's dates and times as its writer saw them. */
#pragma once

#include <orc/Reader.hh>

#include "exec/worker/scan/orc/module/host.h"

class Clock
{
  public:
    /* It borrows the reader. */
    Clock(const orc::Reader &file, bool is_iceberg);

    void EnterStripe(uint64_t index);

    int64_t Date(int64_t days)
    {
        return days < FIRST_GREGORIAN_DAY && IsJulian() ? julian_rename_day(days) : days;
    }

    /* The library has already put a local time on the writer's clock, but not an old one rightly.
     */
    int64_t Time(int64_t micros, bool is_instant)
    {
        if (micros < 0 && is_from_java)
            micros = OldTime(micros, is_instant);
        return is_instant && shows_local ? zones_to_local(micros) : micros;
    }

  private:
    bool IsJulian();
    int64_t OldTime(int64_t micros, bool is_instant);

    const orc::Reader &reader;
    bool is_from_java; /* and is taken as Hive does */
    bool shows_local;
    int calendar = -1; /* as the footer has it, once it is needed */
    uint64_t stripe = 0;
    const Zone *zone = nullptr; /* of the stripe's writer, once it is needed */
    int64_t first_change = 0;   /* of that zone's clocks */
};
