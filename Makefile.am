AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src -DPKGLIBEXECDIR='"$(pkglibexecdir)"' \
	$(BASE_CFLAGS) $(SQLITE_CFLAGS) $(EVENT_CFLAGS) $(WIRE_CFLAGS) $(EDIT_CFLAGS) $(TLS_CFLAGS) \
	$(PAM_CFLAGS) $(CURL_CFLAGS) $(UDF_CFLAGS) $(DUCKDB_CFLAGS) $(ORC_CFLAGS) $(KERBEROS_CFLAGS) \
	$(LDAP_CFLAGS)
AM_CFLAGS = -std=gnu11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wformat=2
AM_CXXFLAGS = -std=gnu++17 -Wall -Wextra -Wshadow
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr
if WERROR
AM_CFLAGS += -Werror
AM_CXXFLAGS += -Werror
endif

bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
noinst_LIBRARIES = libpenstock.a libgenerated.a
EXTRA_DIST = CHANGELOG.md README.md bench docs etc scripts sysdb tests
CLEANFILES = $(EXTRA_PROGRAMS) $(BUILT_SOURCES)

# The layers that the programs share. Each program links only the objects that it uses.
# The first comes twice because the generated grammar calls back into it.
LDADD = libpenstock.a libgenerated.a libpenstock.a \
	$(BASE_LIBS) $(SQLITE_LIBS) $(EVENT_LIBS) $(WIRE_LIBS) $(CURL_LIBS) $(CODEC_LIBS) \
	$(KERBEROS_LIBS) $(LDAP_LIBS) -lbz2 -lm
libpenstock_a_SOURCES = \
	src/base/amounts.c src/base/amounts.h \
	src/base/background.c src/base/background.h \
	src/base/bytes.c src/base/bytes.h \
	src/base/cache.c src/base/cache.h \
	src/base/calendar.c src/base/calendar.h \
	src/base/column.c src/base/column.h \
	src/base/cpu.c src/base/cpu.h \
	src/base/credentials.c src/base/credentials.h \
	src/base/decimal.c src/base/decimal.h \
	src/base/descriptor.c src/base/descriptor.h \
	src/base/error.c src/base/error.h \
	src/base/fingerprint.c src/base/fingerprint.h \
	src/base/http.c src/base/http.h \
	src/base/iowait.c src/base/iowait.h \
	src/base/json.h \
	src/base/julian.c src/base/julian.h \
	src/base/kerberos/gssapi.c src/base/kerberos/gssapi.h \
	src/base/kerberos/initiator.c src/base/kerberos/initiator.h \
	src/base/kerberos/principal.c src/base/kerberos/principal.h \
	src/base/log.c src/base/log.h \
	src/base/manner.c src/base/manner.h \
	src/base/metric.c src/base/metric.h \
	src/base/murmur.c src/base/murmur.h \
	src/base/needle.c src/base/needle.h \
	src/base/number.c src/base/number.h \
	src/base/pace.c src/base/pace.h \
	src/base/priority.c src/base/priority.h \
	src/base/quota.c src/base/quota.h \
	src/base/reader.h \
	src/base/redact.c src/base/redact.h \
	src/base/redact_rules.c src/base/redact_rules.h \
	src/base/settings.c src/base/settings.h \
	src/base/sponsor.h \
	src/base/text.c src/base/text.h \
	src/base/tzfile.c src/base/tzfile.h \
	src/base/units.c src/base/units.h \
	src/base/valve.c src/base/valve.h \
	src/base/viewer.c src/base/viewer.h \
	src/base/zone.c src/base/zone.h \
	src/exec/link.c src/exec/link.h \
	src/exec/marshal.c src/exec/marshal.h \
	src/exec/protocol.c src/exec/protocol.h \
	src/hs2/batch.c src/hs2/batch.h \
	src/hs2/bytes.h \
	src/hs2/channel.c src/hs2/channel.h \
	src/hs2/codec.c src/hs2/codec.h \
	src/hs2/post.c src/hs2/post.h \
	src/hs2/rowset.c src/hs2/rowset.h \
	src/hs2/scan.c src/hs2/scan.h \
	src/hs2/schema.c src/hs2/schema.h \
	src/hs2/slice.c src/hs2/slice.h \
	src/hs2/wire.h \
	src/sql/access.c src/sql/access.h \
	src/sql/constraint_clause.c src/sql/constraint_clause.h \
	src/sql/definition.c src/sql/definition.h \
	src/sql/explain.c src/sql/explain.h \
	src/sql/iceberg.c src/sql/iceberg.h \
	src/sql/layout_clause.c src/sql/layout_clause.h \
	src/sql/policy_clause.c src/sql/policy_clause.h \
	src/sql/spark_clause.c src/sql/spark_clause.h \
	src/sql/macro.c src/sql/macro.h \
	src/sql/normalize.c src/sql/normalize.h \
	src/sql/parse.c src/sql/parse.h \
	src/sql/pattern.c src/sql/pattern.h \
	src/sql/print.c src/sql/print.h \
	src/sql/quoting.c src/sql/quoting.h \
	src/sql/remote.c src/sql/remote.h \
	src/sql/split.c src/sql/split.h \
	src/sql/statement.c src/sql/statement.h \
	src/sql/stored.c src/sql/stored.h \
	src/sql/table_properties.c src/sql/table_properties.h \
	src/sql/token.c src/sql/token.h \
	src/sql/unsupported.c src/sql/unsupported.h \
	src/sql/verb.c src/sql/verb.h \
	src/store/ancestry.c src/store/ancestry.h \
	src/store/baselines.c src/store/baselines.h \
	src/store/clerk.c src/store/clerk.h \
	src/store/column_lineage.c src/store/column_lineage.h \
	src/store/databases.c src/store/databases.h \
	src/store/embedded.h \
	src/store/delegation.c src/store/delegation.h \
	src/store/deliveries.c src/store/deliveries.h \
	src/store/deviation.c src/store/deviation.h \
	src/store/grants.c src/store/grants.h \
	src/store/logs.c src/store/logs.h \
	src/store/plans.c src/store/plans.h \
	src/store/policies.c src/store/policies.h \
	src/store/profiles.c src/store/profiles.h \
	src/store/readers.c src/store/readers.h \
	src/store/records.c src/store/records.h \
	src/store/scrub.c src/store/scrub.h \
	src/store/runs.c src/store/runs.h \
	src/store/schedules.c src/store/schedules.h \
	src/store/statistics.c src/store/statistics.h \
	src/store/store.c src/store/store.h \
	src/store/strays.c src/store/strays.h \
	src/store/sysviews.c src/store/sysviews.h \
	src/store/tables.c src/store/tables.h \
	src/store/wipe.c src/store/wipe.h \
	src/store/versions.c src/store/versions.h \
	src/wm/plan/command.h \
	src/wm/plan/condition.c src/wm/plan/condition.h \
	src/wm/plan/counter.c src/wm/plan/counter.h \
	src/wm/plan/ddl.c src/wm/plan/ddl.h \
	src/wm/plan/edit.c src/wm/plan/edit.h \
	src/wm/plan/edit_install.c src/wm/plan/edit_install.h \
	src/wm/plan/edit_mapping.c src/wm/plan/edit_mapping.h \
	src/wm/plan/edit_plan.c src/wm/plan/edit_plan.h \
	src/wm/plan/edit_pool.c src/wm/plan/edit_pool.h \
	src/wm/plan/edit_status.c src/wm/plan/edit_status.h \
	src/wm/plan/edit_trigger.c src/wm/plan/edit_trigger.h \
	src/wm/plan/plan.c src/wm/plan/plan.h \
	src/wm/plan/show.c src/wm/plan/show.h \
	src/wm/plan/validate.c src/wm/plan/validate.h \
	src/wm/run/activate.c src/wm/run/activate.h \
	src/wm/run/admit.c src/wm/run/admit.h \
	src/wm/run/allowance.c src/wm/run/allowance.h \
	src/wm/run/blame.c src/wm/run/blame.h \
	src/wm/run/cause.c src/wm/run/cause.h \
	src/wm/run/claim.c src/wm/run/claim.h \
	src/wm/run/courtesy.c src/wm/run/courtesy.h \
	src/wm/run/livepool.c src/wm/run/livepool.h \
	src/wm/run/query.c src/wm/run/query.h \
	src/wm/run/rate.c src/wm/run/rate.h \
	src/wm/run/ration.c src/wm/run/ration.h \
	src/wm/run/rivals.c src/wm/run/rivals.h \
	src/wm/run/route.c src/wm/run/route.h \
	src/wm/run/rulebook.c src/wm/run/rulebook.h \
	src/wm/run/scheduler.c src/wm/run/scheduler.h \
	src/wm/run/share.c src/wm/run/share.h \
	src/wm/run/slotless.c src/wm/run/slotless.h \
	src/wm/run/shortage.c src/wm/run/shortage.h \
	src/wm/run/timeline.c src/wm/run/timeline.h \
	src/wm/run/timesheet.c src/wm/run/timesheet.h \
	src/wm/run/traffic.c src/wm/run/traffic.h \
	src/wm/run/state.c src/wm/run/state.h \
	src/wm/run/watch.c src/wm/run/watch.h

# Generated code

BUILT_SOURCES = $(nodist_libgenerated_a_SOURCES)
nodist_libgenerated_a_SOURCES = gen/embedded.c gen/grammar.c gen/grammar.h gen/lexer.c gen/lexer.h \
	gen/hs_tcli_types.c gen/hs_tcli_types.h
libgenerated_a_CFLAGS = -w
EXTRA_DIST += src/sql/grammar.y src/sql/lexer.l src/hs2/tcli.thrift
MIGRATIONS = $(srcdir)/sysdb/005_initial.sql $(srcdir)/sysdb/006_governance.sql \
	$(srcdir)/sysdb/007_stores.sql $(srcdir)/sysdb/008_declarations.sql \
	$(srcdir)/sysdb/009_profiles.sql $(srcdir)/sysdb/010_access.sql

gen/embedded.c: $(srcdir)/scripts/embed-sql $(srcdir)/sysdb/views.sql $(MIGRATIONS)
	$(AM_V_GEN)$(MKDIR_P) gen && \
	$(srcdir)/scripts/embed-sql $(srcdir)/sysdb/views.sql $(MIGRATIONS) >$@.new && mv $@.new $@

gen/grammar.h: gen/grammar.c
gen/grammar.c: $(srcdir)/src/sql/grammar.y
	$(AM_V_GEN)$(MKDIR_P) gen && \
	$(BISON) -Wall -Werror --header=gen/grammar.h -o $@ $(srcdir)/src/sql/grammar.y

gen/lexer.h: gen/lexer.c
gen/lexer.c: $(srcdir)/src/sql/lexer.l
	$(AM_V_GEN)$(MKDIR_P) gen && $(FLEX) --header-file=gen/lexer.h -o $@ $(srcdir)/src/sql/lexer.l

# Thrift's finalizers do not chain to GObject's, which leaks 80 bytes an object. This adds the call.
CHAIN_FINALIZE = /^hs_.*_finalize (/,/^}/s/^}/  G_OBJECT_CLASS (g_type_class_peek (G_TYPE_OBJECT))->finalize (object);\n}/
gen/hs_tcli_types.h: gen/hs_tcli_types.c
gen/hs_tcli_types.c: $(srcdir)/src/hs2/tcli.thrift
	$(AM_V_GEN)$(MKDIR_P) gen && $(THRIFT) --gen c_glib -out gen $(srcdir)/src/hs2/tcli.thrift && \
	sed -i '$(CHAIN_FINALIZE)' $@

# For clang-tidy, which runs from the source folder.
.PHONY: print-cppflags
print-cppflags:
	@echo -std=gnu11 -I$(abs_builddir) $(AM_CPPFLAGS) $(CHECK_CFLAGS)

include $(srcdir)/src/sql/query/sources.am
include $(srcdir)/src/sql/write/sources.am
include $(srcdir)/src/profile/sources.am
include $(srcdir)/src/storage/sources.am
include $(srcdir)/src/catalog/sources.am
include $(srcdir)/src/metastore/sources.am
include $(srcdir)/src/table/sources.am
include $(srcdir)/src/table/iceberg/format.am
include $(srcdir)/src/table/iceberg/commit.am
include $(srcdir)/src/server/programs.am
include $(srcdir)/src/exec/worker/programs.am
include $(srcdir)/src/exec/worker/remote/sources.am
include $(srcdir)/src/exec/worker/scan/sources.am
include $(srcdir)/src/exec/worker/scan/iceberg/sources.am
include $(srcdir)/src/exec/worker/udf/sources.am
include $(srcdir)/src/exec/worker/write/sources.am
include $(srcdir)/src/cli/programs.am
include $(srcdir)/tests/programs.am
include $(srcdir)/src/warehouse/sources.am
include $(srcdir)/src/wm/replay/sources.am
include $(srcdir)/packaging.am
