/* SYS.AUDIT_LOG: who did what. */
#pragma once

#include "base/redact.h"
#include "server/core/session.h"

/* `event` is a word such as LOGIN. The others are any bytes, or NULL; the last two are redacted. */
void audit_record(Server *server, const char *user, const char *event, const char *object,
                  const char *detail);

/* The same with the session's user, and with the proxy user who acts for them. */
void audit_session(const Session *session, const char *event, const char *object,
                   const char *detail);

/* The same for a detail that is redacted already, or has no text of a user's. */
void audit_kept(const Session *session, const char *event, const char *object, const char *detail);

/* Records a DENIED event if `error`, which may be NULL, is a denial. */
void audit_if_denied(Server *server, const char *user, const char *proxy, const GError *error,
                     const Redacted *statement);

/* The DETAIL of a LOGIN. `principal` is NULL unless the method is Kerberos. */
char *audit_login_detail(const char *method, const char *transport, const char *principal);
