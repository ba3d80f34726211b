AC_PREREQ([2.69])
AC_INIT([Penstock], [0.1.0], [], [penstock])
AC_CONFIG_SRCDIR([src/base/error.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
# The executor is linked as C++, so it needs such flags as a sanitizer's there too.
: "${CXXFLAGS=$CFLAGS}"
AC_PROG_CXX
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_LN_S

AC_DEFUN([PENSTOCK_NEED_PROGRAM], [
    AC_CHECK_PROG([$1], [$2], [$2])
    AS_IF([test -z "$$1"], [AC_MSG_ERROR([$2 is missing; scripts/build installs what is needed])])])
PENSTOCK_NEED_PROGRAM([BISON], [bison])
PENSTOCK_NEED_PROGRAM([FLEX], [flex])
PENSTOCK_NEED_PROGRAM([THRIFT], [thrift])

PKG_CHECK_MODULES([BASE], [glib-2.0 >= 2.74 jansson libpcre2-8 >= 10.34 zlib avro-c libxxhash >= 0.8])
PKG_CHECK_MODULES([SQLITE], [sqlite3 >= 3.35])
PKG_CHECK_MODULES([EVENT], [libevent >= 2.1])
PKG_CHECK_MODULES([TLS], [libevent_openssl openssl >= 3])
PKG_CHECK_MODULES([PAM], [pam libcrypt])
PKG_CHECK_MODULES([KERBEROS], [krb5-gssapi krb5 libsasl2])
PKG_CHECK_MODULES([LDAP], [ldap lber])
PKG_CHECK_MODULES([SYSTEMD], [libsystemd])
PKG_CHECK_MODULES([WIRE], [thrift_c_glib])
PKG_CHECK_MODULES([CURL], [libcurl >= 7.85])
PKG_CHECK_MODULES([CODEC], [libzstd snappy liblzma])
AC_CHECK_HEADER([bzlib.h], [], [AC_MSG_ERROR([libbz2 is missing; scripts/build installs what is needed])])
PKG_CHECK_MODULES([UDF], [libxml-2.0 libcrypto >= 3])
PKG_CHECK_MODULES([EDIT], [libedit])
PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN([make check needs the Check library])])

AC_ARG_WITH([duckdb],
    [AS_HELP_STRING([--with-duckdb=DIR],
        [the folder that has libduckdb.so of DuckDB 1.4 and its C and C++ headers, or lib/ and
         include/ with them (default: the system's copy, or else one that scripts/fetch downloads)])])
AS_CASE([$with_duckdb], [""|yes], [
    with_duckdb=
    AC_CHECK_HEADER([duckdb.h], [AC_CHECK_LIB([duckdb], [duckdb_create_map_value], [system_duckdb=yes])])
    AS_IF([test -z "$system_duckdb"], [
        with_duckdb=$("$srcdir/scripts/fetch" duckdb) ||
            AC_MSG_ERROR([cannot fetch DuckDB; give a copy with --with-duckdb=DIR])])])
AS_IF([test -n "$with_duckdb"], [
    duckdb_dir=$(cd "$with_duckdb" && pwd) || AC_MSG_ERROR([$with_duckdb is not a folder])
    for dir in "$duckdb_dir/include" "$duckdb_dir/lib" "$duckdb_dir"; do
        AS_IF([test -f "$dir/duckdb.h" && test -f "$dir/duckdb.hpp"], [DUCKDB_CFLAGS="-isystem $dir"])
        AS_IF([test -f "$dir/libduckdb.so"], [DUCKDB_LIBRARY=$dir/libduckdb.so])
    done
    AS_IF([test -z "$DUCKDB_CFLAGS" || test -z "$DUCKDB_LIBRARY"],
        [AC_MSG_ERROR([$with_duckdb lacks duckdb.h, duckdb.hpp or libduckdb.so])])])
AC_SUBST([DUCKDB_DIR], [$duckdb_dir])
AC_SUBST([DUCKDB_CFLAGS])
AC_SUBST([DUCKDB_LIBRARY])
AM_CONDITIONAL([PRIVATE_DUCKDB], [test -n "$DUCKDB_LIBRARY"])

AC_ARG_WITH([orc],
    [AS_HELP_STRING([--with-orc=DIR],
        [the folder that has lib/ and include/ of Apache ORC C++ 2.1 or later; --without-orc leaves
         out the module that reads ORC (default: the system's copy, or else one that scripts/fetch
         downloads, or else none)])])
AS_CASE([$with_orc], [no], [], [""|yes], [
    AC_LANG_PUSH([C++])
    AC_CHECK_HEADER([orc/orc-config.hh], [has_orc=yes],
        [orc_dir=$("$srcdir/scripts/fetch" orc) && has_orc=yes])
    AC_LANG_POP([C++])
    AS_IF([test -n "$has_orc"], [], [test "$with_orc" = yes], [AC_MSG_ERROR([cannot fetch ORC])],
        [AC_MSG_WARN([this build will not read ORC files; give a copy with --with-orc=DIR])])], [
    orc_dir=$(cd "$with_orc" && test -f lib/liborc.so && test -d include/orc && pwd) ||
        AC_MSG_ERROR([$with_orc lacks lib/liborc.so or include/orc])
    has_orc=yes])
AS_IF([test -n "$orc_dir"], [ORC_CFLAGS="-isystem $orc_dir/include"])
AC_SUBST([ORC_DIR], [$orc_dir])
AC_SUBST([ORC_CFLAGS])
AM_CONDITIONAL([ORC], [test -n "$has_orc"])
AM_CONDITIONAL([PRIVATE_ORC], [test -n "$orc_dir"])

AC_ARG_WITH([uplot],
    [AS_HELP_STRING([--with-uplot=DIR],
        [the folder that has uPlot.esm.js, uPlot.min.css and LICENSE of uPlot 1.6, which draws the
         status page's charts (default: one that scripts/fetch downloads)])])
AS_CASE([$with_uplot], [""|yes], [
    with_uplot=$("$srcdir/scripts/fetch" uplot) ||
        AC_MSG_ERROR([cannot fetch uPlot; give a copy with --with-uplot=DIR])])
uplot_dir=$(cd "$with_uplot" && test -f uPlot.esm.js && test -f uPlot.min.css && test -f LICENSE && pwd) ||
    AC_MSG_ERROR([$with_uplot lacks uPlot.esm.js, uPlot.min.css or LICENSE])
AC_SUBST([UPLOT_DIR], [$uplot_dir])

AC_ARG_WITH([systemdsystemunitdir],
    [AS_HELP_STRING([--with-systemdsystemunitdir=DIR],
        [where the systemd unit goes (default: PREFIX/lib/systemd/system)])])
AS_CASE([$with_systemdsystemunitdir], [""|yes],
    [with_systemdsystemunitdir='${prefix}/lib/systemd/system'],
    [no], [AC_MSG_ERROR([the unit is always installed; it does no harm without systemd])])
AC_SUBST([unitdir], [$with_systemdsystemunitdir])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AM_CONDITIONAL([WERROR], [test "$enable_werror" = yes])

AC_CONFIG_HEADERS([config.h])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
