/* Names of Kerberos services, as Hadoop's settings and URLs write them. */
#pragma once

/*
 * SERVICE/_HOST@REALM with `host` in lower case, or any other principal as it is. A NULL `host` is
 * this machine's full name, for which the first such call may ask a name server.
 */
char *principal_expand_host(const char *principal, const char *host);
