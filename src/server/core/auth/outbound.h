/* The settings of Kerberos towards the metastore and HDFS. */
#pragma once

#include "server/core/server.h"

bool outbound_check(const Settings *settings, GError **error);

/* Gives the server a keeper if it needs one. Its stores must have been configured. */
void outbound_configure(Server *server);
