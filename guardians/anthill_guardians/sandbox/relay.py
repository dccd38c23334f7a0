"""Starts a service, and relays connections from its Unix socket to its port: `relay.py SOCKET_FD PORT COMMAND...`.

It runs inside the sandbox, where the service's loopback is, so it may import only the standard library.
"""

import ctypes
import os
import signal
import socket
import sys
import threading
from contextlib import suppress

_MAX_CONNECTIONS = 128
_PR_SET_CHILD_SUBREAPER = 36


def _pump(source: socket.socket, sink: socket.socket) -> None:
    try:
        while data := source.recv(65_536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)
    except OSError:
        for end in (source, sink):  # this wakes the pump that runs the other way
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def _connect(port: int) -> socket.socket:
    try:
        return socket.create_connection(("127.0.0.1", port))
    except ConnectionRefusedError:
        return socket.create_connection(("::1", port))


def _relay(client: socket.socket, port: int, capacity: threading.Semaphore) -> None:
    with suppress(OSError, RuntimeError), client, _connect(port) as service:
        service.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        replies = threading.Thread(target=_pump, args=(service, client), daemon=True)
        replies.start()
        _pump(client, service)
        replies.join()
    capacity.release()


def _accept_loop(listener: socket.socket, port: int) -> None:
    capacity = threading.Semaphore(_MAX_CONNECTIONS)
    while capacity.acquire():
        client = listener.accept()[0]
        try:
            threading.Thread(target=_relay, args=(client, port, capacity), daemon=True).start()
        except RuntimeError:  # the service has used up the threads
            client.close()
            capacity.release()


def main(descriptor: int, port: int, command: list[str]) -> int:
    listener, stopping = socket.socket(fileno=descriptor), threading.Event()
    listener.set_inheritable(False)
    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    # A shell dies of TERM at once. We adopt what it started, and so can wait for that to finish too.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_long, (1, 0, 0, 0)))
    service = os.posix_spawn(command[0], command, os.environ, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    threading.stack_size(2**18)  # stacks count towards the memory limit
    threading.Thread(target=_accept_loop, args=(listener, port), daemon=True).start()
    code = None
    with suppress(ChildProcessError):
        while code is None or stopping.is_set():
            pid, status = os.wait()
            if pid == service:
                code = os.waitstatus_to_exitcode(status)
    return 128 - code if code and code < 0 else code or 0


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
