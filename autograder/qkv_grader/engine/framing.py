"""Length-prefixed frames on a pair of pipes."""

import json
import struct
from collections.abc import Iterable
from typing import IO, Any

LENGTH = struct.Struct("<I")
NO_LIMIT = 2**32


class Disconnected(Exception):
    """The other side is gone, or sent something that is no message."""


class TooLarge(Disconnected):
    pass


class Frames:
    """Framed messages over two unbuffered streams, so that nothing is read ahead of a fork."""

    def __init__(self, reader: IO[bytes], writer: IO[bytes], limit: int = NO_LIMIT) -> None:
        self.reader, self.writer, self.limit = reader, writer, limit

    def send_json(self, message: Any) -> None:
        self.send_bytes(json.dumps(message).encode())

    def send_bytes(self, data: bytes) -> None:
        self.send_all([data])

    def send_all(self, frames: Iterable[bytes]) -> None:
        left = memoryview(b"".join(LENGTH.pack(len(data)) + data for data in frames))
        try:
            while left:
                left = left[self.writer.write(left) :]
        except (OSError, ValueError) as error:
            raise Disconnected(str(error)) from error

    def receive_bytes(self) -> bytes:
        (size,) = LENGTH.unpack(self._read(LENGTH.size))
        if size > self.limit:
            raise TooLarge(size)
        return self._read(size)

    def close(self) -> None:
        self.writer.close()
        self.reader.close()

    def _read(self, size: int) -> bytes:
        chunks = []
        while size:
            try:
                chunk = self.reader.read(min(size, 1 << 20))
            except (OSError, ValueError) as error:
                raise Disconnected(str(error)) from error
            if not chunk:
                raise Disconnected("end of stream")
            chunks.append(chunk)
            size -= len(chunk)
        return b"".join(chunks)
