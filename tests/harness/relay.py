"""What the relays that add faults before a real server have in common."""

import socketserver
import threading
from typing import Any, Callable


class BaseRelay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, handler: Callable[..., socketserver.BaseRequestHandler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stall(self, *_: object) -> None:
        self.closing.wait()

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that gives up is no fault."""

    def server_close(self) -> None:
        self.closing.set()
        self.shutdown()
        super().server_close()
