"""Logs in from the ticket cache, and prints a line for each way: the user, or "refused".

Usage: kerberos_login.py PORT WAY...
A way is impyla's transport, "sasl" or "http", or "as=NAME" for SASL with an identity to act as.
"""

import logging
import sys

from impala import dbapi
from puresasl import client


def log_in(port, way):
    name = way.partition("as=")[2] or None
    original = client.SASLClient.choose_mechanism

    def choose_mechanism(self, *arguments, **options):
        self.authorization_id = name
        original(self, *arguments, **options)
    client.SASLClient.choose_mechanism = choose_mechanism
    try:
        cursor = dbapi.connect("localhost", port, auth_mechanism="GSSAPI", retries=1,
                               kerberos_service_name="hive", use_http_transport=way == "http",
                               http_path="cliservice").cursor()
    finally:
        client.SASLClient.choose_mechanism = original
    cursor.execute("SELECT current_user()")
    [(user,)] = cursor.fetchall()
    cursor.close()
    return user


def main(port, *ways):
    logging.disable()
    for way in ways:
        try:
            print(log_in(int(port), way))
        except Exception as error:
            print(way, repr(error), file=sys.stderr)
            print("refused")


if __name__ == "__main__":
    main(*sys.argv[1:])
