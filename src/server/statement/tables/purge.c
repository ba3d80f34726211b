#include "server/statement/tables/purge.h"

#include "base/log.h"
#include "catalog/survey.h"
#include "server/statement/tables/findings.h"
#include "table/fence.h"
#include "table/location.h"
#include "warehouse/sweep.h"

bool purge_note_tables(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    g_clear_pointer(&findings_of(task)->neighbours, g_ptr_array_unref);
    findings_of(task)->neighbours = catalog_list_places(store);
    return true;
}

Claims *purge_gather_claims(const Task *task)
{
    Findings *findings = findings_of(task);
    Claims *claims = claims_new(task->data_dirs);
    /* After a restore it may hold tables that the catalog does not know. */
    claims_add_path(claims, task->warehouse_dir, "the warehouse");
    for (guint i = 0; i < findings->neighbours->len; i++) {
        const Table *table = findings->neighbours->pdata[i];
        if (task->table && task->table->id == table->id)
            continue;
        claims_add_places(claims, table);
        claims_add_references(claims, table);
    }
    return claims;
}

bool purge_location(Task *task, const Table *table, const Claims *claims, const char *location,
                    GError **error)
{
    const char *owner = NULL;
    g_autofree char *real = NULL;
    bool purged = location_find_purgeable(location, task->data_dirs, &real, error) &&
                  (!real || (fence_check(table, location, real, error) &&
                             claims_remove_rest(claims, real, &owner, error)));
    if (owner) {
        task_notice(task, SPARED_NOTICE, location);
        log_info(SPARED_LOG_LINE, location, owner);
    }
    return purged;
}
