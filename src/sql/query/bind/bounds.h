/* Holds a printer to the size of what was written, and traces its failure back to that text. */
#pragma once

#include "sql/query/bind/binder.h"
#include "sql/query/print/printer.h"

void bounds_init_printer(Binder *binder, Printer *printer);

/* False, with the error, unless all that it printed is good. `source` is the user's text. */
bool bounds_check_printer(Binder *binder, const Printer *printer, const char *source);
