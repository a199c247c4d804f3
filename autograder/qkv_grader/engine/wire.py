"""Messages between processes: JSON, with arrays as raw bytes. Never pickle."""

import json
import os
import struct
from typing import Any

from qkv.running.values import decode, encode
from qkv_grader.engine.framing import LENGTH, Disconnected, Frames


def pack(message: Any) -> bytes:
    buffers: list[bytes] = []
    value = encode(message, buffers)
    header = json.dumps([value, [len(buffer) for buffer in buffers]]).encode()
    return b"".join([LENGTH.pack(len(header)), header, *buffers])


def unpack(packed: bytes) -> Any:
    """The input may be hostile: anything odd is a ValueError."""
    try:
        start = LENGTH.size + LENGTH.unpack_from(packed)[0]
        value, sizes = json.loads(packed[LENGTH.size : start])
        buffers = []
        for size in sizes:
            buffers.append(packed[start : start + size])
            start += max(size, 0)
    except (struct.error, TypeError, RecursionError) as error:
        raise ValueError("malformed message") from error
    return decode(value, buffers)


class Channel(Frames):
    def send(self, message: Any) -> None:
        self.send_bytes(pack(message))

    def receive(self) -> Any:
        try:
            return unpack(self.receive_bytes())
        except ValueError as error:
            raise Disconnected(str(error)) from error


def channel_on_standard_streams() -> Channel:
    """Take over standard input and output, so that no stray print can enter the channel."""
    channel = Channel(open(os.dup(0), "rb", 0), open(os.dup(1), "wb", 0))  # noqa: SIM115
    with open(os.devnull, "r+b") as nowhere:
        os.dup2(nowhere.fileno(), 0)
        os.dup2(nowhere.fileno(), 1)
    return channel
