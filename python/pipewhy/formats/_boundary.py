"""Bytes of a stated version: a verified local file, or whatever an opener vouches for."""

import errno
import inspect
import io
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias

from pipewhy import _core
from pipewhy._targets import AnyPath
from pipewhy.errors import LocalSourceError, PipeWhyError, Reason, _raising
from pipewhy.formats._limits import check_limit, check_type

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

SourceOpener: TypeAlias = Callable[..., AbstractContextManager[IO[bytes]]]
"""Takes the expected digest and the byte limit, and vouches for its stream by exiting cleanly.

They are passed as `sha256_hex` and `byte_limit` if it has those names, and otherwise by position.
"""


@contextmanager
def _local_errors() -> Iterator[None]:
    """The engine knows `byte_limit` by the name that it has on the command line."""
    try:
        with _raising(LocalSourceError):
            yield
    except LocalSourceError as error:
        if error.reason != Reason.BYTE_LIMIT_EXCEEDED:
            raise
        detail = error.detail.replace("source_bytes =", "byte_limit =")
        remedy = "If the file is sound, raise byte_limit."
        raise LocalSourceError(error.reason, detail, remedy) from None


class _Handle(io.RawIOBase):
    def __init__(self, file: _core.PinnedFile) -> None:
        self._file = file
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        position = offset + (0, self._position, self._file.size())[whence]
        if position < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = position
        return position

    def readinto(self, buffer: "WriteableBuffer", /) -> int:
        room = memoryview(buffer).cast("B")
        with _local_errors():
            data = self._file.read_at(self._position, len(room))
        room[: len(data)] = data
        self._position += len(data)
        return len(data)


@contextmanager
def verified_local_file(path: AnyPath, *, sha256_hex: str, byte_limit: int) -> Iterator[IO[bytes]]:
    """Opens a regular file whose bytes must have this SHA-256, and be no more than the limit.

    The file is checked before the block, and again after it unless the block raised. This finds
    accidents, not adversaries. Raises LocalSourceError, or OSError if the file cannot be opened.
    """
    with _local_errors():
        check_type("sha256_hex", sha256_hex, str)
        check_limit("byte_limit", byte_limit)
        try:
            file = _core.PinnedFile.open(os.fsencode(path), sha256_hex, byte_limit)
        except PipeWhyError as error:
            if error.reason in (Reason.SOURCE_NOT_FOUND, Reason.IO_ERROR):
                Path(path).open("rb").close()  # For the exception that Python programs expect.
            raise
    try:
        with io.BufferedReader(_Handle(file), 1 << 16) as handle:
            yield handle
            if handle.closed:
                file.close()
            with _local_errors():
                file.finish()
    finally:
        file.close()


def call_opener(
    opener: SourceOpener, sha256_hex: str | None, byte_limit: int
) -> AbstractContextManager[IO[bytes]]:
    try:
        inspect.signature(opener).bind(sha256_hex=sha256_hex, byte_limit=byte_limit)
    except (TypeError, ValueError):
        return opener(sha256_hex, byte_limit)
    return opener(sha256_hex=sha256_hex, byte_limit=byte_limit)


def read_some(stream: IO[bytes], size: int) -> bytes:
    data: object = stream.read(size)
    if not isinstance(data, bytes | bytearray | memoryview) or len(data) > size:
        raise PipeWhyError(
            Reason.UNSUPPORTED_SOURCE, "the opener's stream is not a blocking binary stream"
        )
    return bytes(data)
