"""TLS handshakes have threads, which no peer can hold."""

import socket
import ssl
from contextlib import ExitStack, suppress

import pytest

from accounts import certificate
from harness.client import PATIENCE

HOST = "127.0.0.1"
MORE_THAN_THREADS = 12


@pytest.fixture
def secured(start_server, tmp_path):
    tls = certificate(tmp_path)
    trust = ssl.create_default_context(cafile=tls["tls_certificate"])
    return lambda **settings: (start_server(**tls, impala_port=0, **settings), trust)


def ports(server):
    return server.port, server.impala_port, server.http_port


def hello(trust):
    sent = ssl.MemoryBIO()
    with suppress(ssl.SSLWantReadError):
        trust.wrap_bio(ssl.MemoryBIO(), sent, server_hostname=HOST).do_handshake()
    return sent.read()


def stall(stack, port, trust):
    """Peers that stop before their hello, inside it, and after it."""
    peers = []
    for length in (0, 20, None):
        peers.append(stack.enter_context(socket.create_connection((HOST, port), PATIENCE)))
        peers[-1].sendall(hello(trust)[:length])
    return peers


def is_served(port, trust):
    with trust.wrap_socket(socket.create_connection((HOST, port), PATIENCE),
                           server_hostname=HOST) as stream:
        stream.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
        return stream.recv(4) == b"HTTP"


def await_closing(peer):
    with suppress(ConnectionResetError):
        while peer.recv(65536):
            pass


def test_stalled_peers_hold_no_thread_and_outlast_a_reload_and_a_stop(secured):
    server, trust = secured(handshake_timeout="10min")
    with ExitStack() as stack:
        for port in ports(server) * MORE_THAN_THREADS:
            stall(stack, port, trust)
        assert all(is_served(port, trust) for port in ports(server))
        early = [stack.enter_context(socket.create_connection((HOST, port), PATIENCE))
                 for port in ports(server)]
        server.reload()
        for stream in early:
            stack.enter_context(trust.wrap_socket(stream, server_hostname=HOST))
        server.stop()


def test_stalled_peers_are_closed_at_the_handshake_timeout(secured):
    server, trust = secured(handshake_timeout="200ms")
    with ExitStack() as stack:
        for peer in [peer for port in ports(server) for peer in stall(stack, port, trust)]:
            await_closing(peer)
    assert server.log().count("within the handshake_timeout") == 6


def test_a_flood_of_hellos_pushes_out_only_itself(secured):
    server, trust = secured(handshake_timeout="10min", max_connections=4,
                            launcher=["prlimit", "--nofile=512"])
    with ExitStack() as stack:
        for port in (server.port, server.http_port):
            first, *_ = [peer for _ in range(20) for peer in stall(stack, port, trust)]
            await_closing(first)
            assert is_served(port, trust)
