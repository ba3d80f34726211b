/*
 * A reader's lenders are those whose views and grant options lead them to a table. None of them
 * can pass on what a policy hides from them.
 */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/privilege.h"
#include "table/table.h"

/*
 * That each policy on the table that restricts a lender also restricts the reader. `view` is what
 * names the table, or NULL. If the table is a view to be read, its lenders are noted in it.
 */
bool lenders_check(Store *store, const Viewer *reader, Privileges wanted, const Table *view,
                   Table *table, GError **error);
