/* The server log: one line per message on standard error. Safe from any thread. */
#pragma once

#include <glib.h>

/* The message is redacted. Control characters are escaped, so users' text cannot forge a line. */
void log_write(const char *level, const char *format, ...) G_GNUC_PRINTF(2, 3);

#define log_info(...) log_write("INFO", __VA_ARGS__)
#define log_warning(...) log_write("WARNING", __VA_ARGS__)
#define log_error(...) log_write("ERROR", __VA_ARGS__)
