"""A relay on loopback that delays every byte, and does not limit how many are on their way."""

import contextlib
import queue
import socket
import threading
import time
from collections.abc import Callable

READ_BYTES = 1024 * 1024


def in_background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


class SlowLink:
    def __init__(self, target_port: int, seconds_each_way: float) -> None:
        self.target = ("127.0.0.1", target_port)
        self.delay = seconds_each_way
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port: int = self.listener.getsockname()[1]
        in_background(self.accept)

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                near = self.listener.accept()[0]
                far = socket.create_connection(self.target)
                for source, sink in (near, far), (far, near):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    in_background(self.receive, source, sink)

    def receive(self, source: socket.socket, sink: socket.socket) -> None:
        on_the_way: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
        in_background(self.deliver, on_the_way, sink)
        buffer = memoryview(bytearray(READ_BYTES))
        with contextlib.suppress(OSError):
            while count := source.recv_into(buffer):
                on_the_way.put((time.monotonic() + self.delay, bytes(buffer[:count])))
        on_the_way.put((0, b""))

    @staticmethod
    def deliver(on_the_way: queue.SimpleQueue[tuple[float, bytes]], sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            for due, data in iter(on_the_way.get, (0, b"")):
                if (early := due - time.monotonic()) > 0:
                    time.sleep(early)
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
