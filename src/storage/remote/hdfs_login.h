/*
 * How a request tells a NameNode who asks: by a name, or by Kerberos.
 *
 * A NameNode that sends a Kerberos client on to a DataNode makes a delegation token for it, and
 * must keep that for a day. So a process goes on with the first that it sees, until that is
 * refused.
 */
#pragma once

#include "storage/remote/call.h"

/* That of one call, with all its tries. It starts as zeros. */
typedef struct {
    char *query;  /* for the end of the URL */
    char *header; /* or NULL; it is good for one request, to that NameNode */

    char *owner; /* of a token: our principal, and the NameNode */
    bool uses_token;
    bool token_was_refused;
    bool ticket_was_refused;
} HdfsLogin;

/* Before each try. A request that `has_data` will be sent on to a DataNode. */
bool hdfs_login_prepare(HdfsLogin *login, const Stores *stores, const char *node, bool has_data,
                        GError **error);
void hdfs_login_clear(HdfsLogin *login);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HdfsLogin, hdfs_login_clear)

void hdfs_login_note_redirect(const HdfsLogin *login, const char *url);

/* Whether to try again at once, with fresher credentials. `exception` is its name, or NULL. */
bool hdfs_login_may_do_better(HdfsLogin *login, long status, const char *exception);

/* What may be shown of a refusal, whose `message` may be NULL. It holds no token. */
char *hdfs_login_explain(const Call *call, const char *message);
