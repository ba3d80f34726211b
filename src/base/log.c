#include "base/log.h"

#include <stdio.h>

#include "base/redact.h"
#include "base/text.h"

void log_write(const char *level, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);

    g_autofree char *kept = redact_message(message, NULL);
    g_autofree char *printable = text_printable(kept, -1);
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *stamp = g_date_time_format(now, "%FT%T");
    g_autofree char *line = g_strdup_printf(
        "%s.%03dZ %s %s\n", stamp, g_date_time_get_microsecond(now) / 1000, level, printable);
    fputs(line, stderr);
}
