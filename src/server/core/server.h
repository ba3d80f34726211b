/* penstockd's parts, which lifecycle.c wires together. Everything here belongs to the event loop's
 * thread. */
#pragma once

#include "base/settings.h"
#include "exec/engine.h"
#include "exec/spool.h"
#include "server/core/lobby.h"
#include "server/core/quotas.h"
#include "storage/storage.h"

typedef struct Clerk Clerk;
typedef struct Defaults Defaults;
typedef struct Directory Directory;
typedef struct Gate Gate;
typedef struct Governor Governor;
typedef struct Handshakes Handshakes;
typedef struct Headroom Headroom;
typedef struct Herald Herald;
typedef struct History History;
typedef struct Keeper Keeper;
typedef struct Lane Lane;
typedef struct Listener Listener;
typedef struct Memo Memo;
typedef struct Negotiator Negotiator;
typedef struct Roster Roster;
typedef struct Sessions Sessions;
typedef struct Timetable Timetable;
typedef struct Tokens Tokens;
typedef struct Warehouse Warehouse;
typedef struct Web Web;

typedef struct {
    struct event_base *loop;
    Settings *settings;
    char *state_dir; /* this and the next two are real paths */
    char *scratch_dir;
    char *stores;    /* from stores_describe */
    char *metastore; /* from metastore_describe */
    Storage *data_dirs;

    Background *disk;    /* spill and backup files */
    Background *lookups; /* users' groups */
    Lane *lane;          /* the paced threads */
    Clerk *clerk;
    History *history;
    Herald *herald; /* any thread may use it */
    Engine *engine;
    Governor *governor;
    Timetable *timetable;
    Cluster *cluster; /* NULL if there is none */
    Memo *memo;
    Warehouse *warehouse;
    Headroom *headroom; /* any thread may use it */
    SpoolSpace *spool_space;
    Quotas quotas;
    Sessions *sessions;
    Defaults *defaults;
    Gate *gate;           /* NULL with authentication = none */
    Directory *directory; /* NULL with no ldap_url */
    Roster *roster;
    Negotiator *negotiator; /* NULL unless that has kerberos */
    Tokens *tokens;         /* NULL with no token_file */
    struct ssl_ctx_st *tls; /* NULL with no tls_certificate */
    Handshakes *handshakes;
    Keeper *keeper; /* NULL until a Kerberos ticket may be needed */
    Listener *listener;
    Lobby lobby; /* of SQL clients */
    Web *web;
    int studies;               /* the SIMULATE and ADVISE statements under way */
    int64_t failed_switches;   /* by schedules, since the start */
    int64_t failing_schedules; /* those whose last switch failed */
    bool schedules_stalled;    /* the sys database failed their last round */
    bool is_draining;
} Server;
