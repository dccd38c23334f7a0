"""Uploads that stop halfway."""

import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass


@dataclass
class Stalling:
    url: str
    stalled: threading.Event


@contextmanager
def stalling(port, mark):
    """A way to that local port which passes nothing on from `mark` onwards, but does pass on a hang-up."""
    listener, stalled = socket.create_server(("127.0.0.1", 0)), threading.Event()

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(2**20):
                before, found, _ = data.partition(mark.encode())
                sink.sendall(before)
                if found:
                    stalled.set()
                    while source.recv(2**20):
                        pass
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)
        source.close()

    def serve():
        with suppress(OSError):
            while True:
                ends = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for pair in (ends, ends[::-1]):
                    threading.Thread(target=pump, args=pair, daemon=True).start()

    threading.Thread(target=serve, daemon=True).start()
    with listener:
        yield Stalling(f"http://127.0.0.1:{listener.getsockname()[1]}", stalled)
        listener.shutdown(socket.SHUT_RDWR)


@contextmanager
def half_sent(url, method, path, headers, body):
    """A request whose second half never comes. The block's end hangs up."""
    host, port = url.removeprefix("http://").split(":")
    head = {"Host": f"{host}:{port}", "Content-Length": len(body), **headers}
    lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {value}" for name, value in head.items()), "", ""]
    with socket.create_connection((host, int(port)), timeout=60) as connection:
        connection.sendall("\r\n".join(lines).encode() + body[: len(body) // 2])
        yield connection
