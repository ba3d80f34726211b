"""A real S3 server and a real HDFS, small clients of each, and a relay that adds faults."""

import getpass
import hashlib
import hmac
import json
import re
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, Sequence
from urllib.parse import quote, unquote_plus, urlsplit

from harness.peer import peer
from harness.relay import BaseRelay

KEY_ID, SECRET = "penstock", "penstock-secret"
BUCKET = "lake"

Answer = tuple[int, list[tuple[str, str]], bytes]


def exchange(port: int, method: str, target: str, body: bytes,
             headers: Mapping[str, str]) -> Answer:
    with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        connection.request(method, target, body, dict(headers))
        reply = connection.getresponse()
        return reply.status, reply.getheaders(), reply.read()


class Store:
    """`root` is a location, and a key is a path under it."""

    root: str

    def __init__(self, port: int) -> None:
        self.port = port

    def settings(self, folder: Path, port: int = 0) -> dict[str, Any]:
        """For a server that reaches the store on `port`, or directly."""
        raise NotImplementedError

    def put(self, key: str, contents: bytes) -> None:
        raise NotImplementedError

    def keys(self, prefix: str) -> list[str]:
        """Of all the files under a folder."""
        raise NotImplementedError

    def put_tree(self, key: str, folder: Path) -> str:
        for file in folder.rglob("*"):
            if file.is_file():
                self.put(f"{key}/{file.relative_to(folder)}", file.read_bytes())
        return f"{self.root}/{key}"


class S3(Store):
    root = f"s3://{BUCKET}"

    def ask(self, method: str, key: str, query: str = "", body: bytes = b"") -> str:
        now, path = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()), quote(f"/{BUCKET}/{key}")
        headers = {"host": f"127.0.0.1:{self.port}", "x-amz-content-sha256": "UNSIGNED-PAYLOAD",
                   "x-amz-date": now}
        scope = f"{now[:8]}/us-east-1/s3/aws4_request"
        request = "\n".join([method, path, query, *map(":".join, headers.items()), "",
                             ";".join(headers), "UNSIGNED-PAYLOAD"])
        digest = hashlib.sha256(request.encode()).hexdigest()
        signature = f"AWS4{SECRET}".encode()
        for text in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{digest}"]:
            signature = hmac.digest(signature, text.encode(), "sha256")
        headers["authorization"] = (f"AWS4-HMAC-SHA256 Credential={KEY_ID}/{scope}, SignedHeaders="
                                    f"{';'.join(headers)}, Signature={signature.hex()}")
        status, _, answer = exchange(self.port, method, f"{path}?{query}", body, headers)
        if status >= 300:
            raise ConnectionError(answer)
        return answer.decode()

    def settings(self, folder: Path, port: int = 0) -> dict[str, Any]:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "keys").write_text(f"[default]\naws_access_key_id = {KEY_ID}\n"
                                     f"aws_secret_access_key = {SECRET}\n")
        return {"s3_endpoint": f"http://127.0.0.1:{port or self.port}",
                "s3_credentials_file": folder / "keys"}

    def put(self, key: str, contents: bytes) -> None:
        self.ask("PUT", key, body=contents)

    def keys(self, prefix: str) -> list[str]:
        page = self.ask("GET", "", f"encoding-type=url&list-type=2&prefix={quote(prefix, '')}%2F")
        keys = map(unquote_plus, re.findall("<Key>(.*?)</Key>", page))
        return sorted(key for key in keys if not key.endswith("/"))

    def uploads(self, key: str) -> list[str]:
        """The ids of the multipart uploads to it that are unfinished."""
        page = self.ask("GET", "", f"prefix={quote(key, '')}&uploads=")
        return re.findall("<UploadId>(.*?)</UploadId>", page)


class Hdfs(Store):
    root = "hdfs://cluster/lake"

    def ask(self, method: str, key: str, operation: str, body: bytes = b"") -> Any:
        target = f"/webhdfs/v1/lake/{quote(key)}?op={operation}&user.name={getpass.getuser()}"
        status, headers, answer = exchange(self.port, method, target, b"", {})
        if status == 307:
            node = urlsplit(dict(headers)["Location"])
            status, _, answer = exchange(node.port or 0, method, f"{node.path}?{node.query}", body,
                                         {})
        if status >= 300 and status != 404:
            raise ConnectionError(answer)
        return json.loads(answer or "{}")

    def settings(self, folder: Path, port: int = 0) -> dict[str, Any]:
        return {"webhdfs_url": f"http://127.0.0.1:{port or self.port}"}

    def put(self, key: str, contents: bytes) -> None:
        self.ask("PUT", key, "CREATE&overwrite=true", contents)

    def keys(self, prefix: str) -> list[str]:
        found = []
        for entry in self.ask("GET", prefix, "LISTSTATUS").get("FileStatuses", {}).get(
                "FileStatus", []):
            key = f"{prefix}/{entry['pathSuffix']}"
            found += [key] if entry["type"] == "FILE" else self.keys(key)
        return sorted(found)


@contextmanager
def s3(launcher: Sequence[str] = ()) -> Iterator[S3]:
    with peer("s3-server", lambda _: {}, lambda port: S3(port).ask("PUT", ""), launcher) as port:
        yield S3(port)


@contextmanager
def hdfs() -> Iterator[Hdfs]:
    with peer("hdfs-node", lambda _: {}, lambda port: Hdfs(port).put("_ready", b"x")) as port:
        yield Hdfs(port)


# Gets a request's method and target, and a function that passes it on. None hangs up.
Rule = Callable[[str, str, Callable[[], Answer]], Answer | None]


class Relay(BaseRelay):
    """Stands before a store. An answer with fewer bytes than it says is cut off there."""

    def __init__(self, store_port: int) -> None:
        super().__init__(Relayed)
        self.store_port = store_port
        self.rule: Rule | None = None
        self.requests: list[tuple[str, str]] = []


class Relayed(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Relay

    def relay(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name: value for name, value in self.headers.items() if name != "Expect"}
        self.server.requests.append((self.command, self.path))

        def pass_on() -> Answer:
            return exchange(self.server.store_port, self.command, self.path, body, headers)
        rule = self.server.rule
        answer = rule(self.command, self.path, pass_on) if rule else pass_on()
        self.close_connection = answer is None
        if answer:
            status, fields, contents = answer
            sent = {name.title(): value for name, value in fields if name != "Transfer-Encoding"}
            length = int(sent.setdefault("Content-Length", str(len(contents))))
            self.send_response_only(status)
            for name, value in sent.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(contents if self.command != "HEAD" else b"")
            self.close_connection = length > len(contents) and self.command != "HEAD"

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay
