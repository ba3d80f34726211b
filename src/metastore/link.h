/* A thread's connection to one metastore. Its waits end with the work, or with its patience. */
#pragma once

#include "base/kerberos/initiator.h"
#include "metastore/settings.h"
#include "metastore/thrift.h"

typedef struct {
    ThriftIn in;
    int socket;           /* or -1 */
    Metastore *metastore; /* the settings that it was opened under, or NULL */
    const char *uri;      /* one of theirs */
    Initiator *sasl;      /* NULL without Kerberos */
    bool has_heard;       /* anything, on this connection */
    int64_t patience_ms;  /* for one wait with nothing moving */
    bool is_steadfast;    /* it waits on even if the work has ended */
    const char *fault;    /* why the last wait failed; NULL if the work has ended */
    char *fault_text;
} MetastoreLink;

MetastoreLink *metastore_link(void);

/* Keeps a connection to that URI that is still open. It empties the input. */
bool metastore_link_open(MetastoreLink *link, Metastore *metastore, const char *uri);
void metastore_link_close(MetastoreLink *link);
bool metastore_link_send(MetastoreLink *link, const GByteArray *message);
