/* The statements on databases, tables and views, as stages. Each group is in the file of its name.
 */
#pragma once

#include "server/run/stages.h"

extern const Stage databases_create[], databases_alter[], databases_remove[], databases_use[];
extern const Stage databases_describe[];

extern const Stage create_table[], create_view[], create_iceberg[];
extern const Stage alter_table[], alter_iceberg[];
extern const Stage rebuild_view[], snapshots_history[];
extern const Stage drop_table[];

extern const Stage partitions_add[], partitions_drop[], partitions_repair[], partitions_refresh[];
extern const Stage partitions_invalidate[], partitions_show[], partitions_show_files[];
extern const Stage partitions_rename[], partitions_exchange[];
extern const Stage tend_compact[], tend_partition[], tend_needlessly[];

extern const Stage stats_compute[], stats_drop[], stats_show_table[], stats_show_columns[];

extern const Stage describe_table[], describe_column[], describe_definition[],
    describe_properties[];
extern const Stage list_databases[], list_tables[], list_columns[], list_functions[],
    list_function[], list_catalogs[];
extern const Stage extended_show[];
extern const Stage explain_query[];
extern const Stage impala_show_databases[], impala_describe_database[], impala_show_functions[];
