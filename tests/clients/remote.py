"""One session of PyHive or impyla, which run in another Python than the tests.

Usage: remote.py pyhive|impyla PORT USER PLAIN|NOSASL|HTTP
It reads pickled (method, arguments), and answers each with a pickled (result, error).
"""

import getpass
import pickle
import sys


class Session:
    def run(self, sql):
        self.cursor.execute(sql)
        return self.rows()

    def rows(self):
        return self.cursor.fetchall() if self.cursor.description else []

    def columns(self):
        return [(name, kind.removesuffix("_TYPE")) for name, kind, *_ in self.cursor.description]


class PyHive(Session):
    def __init__(self, port, user, transport):
        from pyhive import hive
        options = {"PLAIN": {"auth": "NONE"}, "NOSASL": {"auth": "NOSASL"},
                   "HTTP": {"auth": "BASIC", "scheme": "http"}}[transport]
        self.connection = hive.connect("127.0.0.1", port, username=user, **options)
        self.cursor = self.connection.cursor()

    def start(self, sql):
        self.cursor.execute(sql, async_=True)

    def finish(self):
        from TCLIService.ttypes import TOperationState as State
        while (status := self.cursor.poll()).operationState in (State.INITIALIZED_STATE,
                                                                State.RUNNING_STATE):
            pass
        if status.operationState != State.FINISHED_STATE:
            raise RuntimeError(status.errorMessage)
        return self.rows()

    def log(self):
        return "\n".join(self.cursor.fetch_logs())

    def cancel(self):
        self.cursor.cancel()


class Impyla(Session):
    def __init__(self, port, user, transport):
        from impala import dbapi
        self.connection = dbapi.connect("127.0.0.1", port, user=user, password="x",
                                        auth_mechanism=transport.replace("HTTP", "PLAIN"),
                                        use_http_transport=transport == "HTTP",
                                        http_path="cliservice")
        # The session names the system's user, whom SASL and HTTP must overrule.
        self.cursor = self.connection.cursor(user if transport == "NOSASL" else getpass.getuser())

    def start(self, sql):
        self.cursor.execute_async(sql)

    def finish(self):
        return self.cursor.fetchall()

    def log(self):
        return self.cursor.get_log()

    def cancel(self):
        self.cursor.cancel_operation()


def main(client, port, user, transport):
    session = {"pyhive": PyHive, "impyla": Impyla}[client](int(port), user, transport)
    # The clients print, which would garble the answers.
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while sys.stdin.buffer.peek(1):
        method, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = getattr(session, method)(*arguments), None
        except Exception as error:
            answer = None, str(error)
        pickle.dump(answer, answers, protocol=4)
        answers.flush()
    session.cursor.close()
    session.connection.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
