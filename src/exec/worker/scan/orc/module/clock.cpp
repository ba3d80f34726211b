#include "exec/worker/scan/orc/module/clock.h"

#include <algorithm>
#include <string_view>

namespace
{

/* Numbers in ORC's definition for Protocol Buffers. */
enum { TAIL_FOOTER = 2, FOOTER_CALENDAR = 11, PROLEPTIC_GREGORIAN = 2 };
enum { WIRE_NUMBER, WIRE_EIGHT_BYTES, WIRE_COUNTED };

uint64_t TakeNumber(std::string_view &bytes)
{
    uint64_t number = 0;
    for (unsigned shift = 0; !bytes.empty(); shift += 7) {
        const auto byte = static_cast<uint8_t>(bytes.front());
        bytes.remove_prefix(1);
        number |= static_cast<uint64_t>(byte & 0x7f) << shift % 64;
        if (byte < 0x80)
            break;
    }
    return number;
}

/* The bytes of a field of a message, or none. */
std::string_view FindField(std::string_view message, uint64_t field)
{
    while (!message.empty()) {
        const uint64_t key = TakeNumber(message);
        std::string_view rest = message;
        const uint64_t number = TakeNumber(rest);
        if (key % 8 == WIRE_COUNTED)
            message = rest;
        const uint64_t length = key % 8 == WIRE_NUMBER        ? message.size() - rest.size()
                                : key % 8 == WIRE_COUNTED     ? number
                                : key % 8 == WIRE_EIGHT_BYTES ? 8
                                                              : 4;
        if (key / 8 == field)
            return message.substr(0, length);
        message.remove_prefix(std::min<uint64_t>(length, message.size()));
    }
    return {};
}

/* At the latest it is the start of 1970. */
int64_t FindFirstChange(const Zone *zone)
{
    int64_t before = 3 * FIRST_ZONED_INSTANT, after = 0;
    const ClockSetting *earliest = zone_setting_at(zone, before);
    while (after - before > 1) {
        const int64_t middle = before + (after - before) / 2;
        (zone_setting_at(zone, middle) == earliest ? before : after) = middle;
    }
    return after;
}

} // namespace

/* Iceberg's writer leaves the footer saying Julian, and writes as its own rules say. */
Clock::Clock(const orc::Reader &file, bool is_iceberg)
    : reader(file), is_from_java(!is_iceberg && file.getWriterId() == orc::ORC_JAVA_WRITER),
      shows_local(!is_iceberg)
{
}

void Clock::EnterStripe(uint64_t index)
{
    stripe = index;
    zone = nullptr;
}

/* The library reads the footer's calendar, but does not tell it. */
bool Clock::IsJulian()
{
    if (calendar < 0 && is_from_java) {
        const std::string tail = reader.getSerializedFileTail();
        std::string_view stated = FindField(FindField(tail, TAIL_FOOTER), FOOTER_CALENDAR);
        calendar = static_cast<int>(TakeNumber(stated) % 0x80);
    }
    return is_from_java && calendar != PROLEPTIC_GREGORIAN;
}

int64_t Clock::OldTime(int64_t micros, bool is_instant)
{
    if (!is_instant && !zone) {
        const std::string name = reader.getStripe(stripe)->getWriterTimezone();
        zone = zone_find_as_java(name.data(), name.size());
        zone = zone ? zone : zone_utc();
        first_change = FindFirstChange(zone);
    }
    if (!is_instant) {
        /* Before a zone's first change, the library takes the offset that came after it. */
        int64_t instant = micros - (zone_to_local(zone, first_change) - first_change);
        instant = instant < first_change ? instant : zone_to_instant(zone, micros);
        if (instant < std::max<int64_t>(first_change, FIRST_ZONED_INSTANT))
            micros = julian_old_local(zone, instant);
    }
    return IsJulian() ? julian_rename_time(micros) : micros;
}
