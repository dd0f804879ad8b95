"""A client that sends requests and takes no reply, as none of gRPC's own will."""

import socket
import struct

DATA, HEADERS, SETTINGS, WINDOW_UPDATE = 0, 1, 4, 8
END_STREAM, END_HEADERS = 1, 4
INITIAL_WINDOW_SIZE = 4
LARGEST_WINDOW = 2**31 - 1
FIRST_WINDOW = 65535


class DeafClient:
    """One HTTP/2 connection that never reads its socket, as a context manager. With `window`, it
    tells the server to send all it likes; without, to send nothing. Its requests must fit in
    64 KiB together."""

    def __init__(self, address, window, headers=()):
        if address.startswith("unix:"):
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.connect(address.removeprefix("unix:"))
        else:
            self._socket = socket.create_connection(address.rsplit(":", 1))
        self._headers = list(headers)
        self._stream = -1
        self._socket.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
        size = LARGEST_WINDOW if window else 0
        self._frame(SETTINGS, 0, 0, struct.pack(">HI", INITIAL_WINDOW_SIZE, size))
        self._frame(WINDOW_UPDATE, 0, 0, struct.pack(">I", LARGEST_WINDOW - FIRST_WINDOW))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._socket.close()

    def _frame(self, kind, flags, stream, payload):
        header = len(payload).to_bytes(3) + struct.pack(">BBI", kind, flags, stream)
        self._socket.sendall(header + payload)

    def call(self, method, *requests):
        self._stream += 2
        headers = [
            (":method", "POST"),
            (":scheme", "http"),
            (":path", f"/pqbatch.v1.KemService/{method}"),
            (":authority", "localhost"),
            ("content-type", "application/grpc"),
            ("te", "trailers"),
            *self._headers,
        ]
        block = b"".join(
            bytes([0, len(name)]) + name.encode() + bytes([len(value)]) + value.encode()
            for name, value in headers
        )
        self._frame(HEADERS, END_HEADERS, self._stream, block)
        for request in requests:
            body = request.SerializeToString()
            self._frame(DATA, 0, self._stream, struct.pack(">BI", 0, len(body)) + body)
        self._frame(DATA, END_STREAM, self._stream, b"")
