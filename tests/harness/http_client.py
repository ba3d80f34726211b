"""The harness's client over the HTTP transport, with a new connection for each call."""

import base64
import http.client
import io
from contextlib import closing
from typing import Any, Optional

from harness import thrift
from harness.client import PATIENCE, PROTOCOL_V10, Client, ServerError


class HttpClient(Client):
    """`user`, `password` and `query` go with each call, and may be changed between calls."""

    def __init__(self, port: int, user: str, password: str = "x", query: str = "",
                 settings: Optional[dict[str, str]] = None) -> None:
        self.port, self.user, self.password, self.query = port, user, password, query
        self.framed = False
        self.session = self.call("OpenSession",
                                 {1: PROTOCOL_V10, 4: thrift.text_map(settings or {})})[3]

    def send(self, method: str, request: Any) -> None:
        token = base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, PATIENCE)) as connection:
            connection.request(
                "POST", f"/cliservice{self.query}",
                thrift.message(thrift.CALL, method, 1, {1: request}),
                {"Content-Type": "application/x-thrift", "Authorization": f"Basic {token}"})
            response = connection.getresponse()
            body = response.read()
        if response.status != 200:
            raise ServerError(b"%d %s" % (response.status, body))
        self.input = io.BufferedReader(io.BytesIO(body))  # type: ignore[arg-type]
