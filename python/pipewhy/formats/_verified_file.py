"""A local file whose bytes are of a stated version."""

import errno
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pipewhy import _core
from pipewhy._checks import check_limit, check_type, raising
from pipewhy._session import AnyPath
from pipewhy.errors import LocalSourceError, PipeWhyError, Reason

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer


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
        with raising(LocalSourceError):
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
    with raising(LocalSourceError):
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
            with raising(LocalSourceError):
                file.finish()
    finally:
        file.close()
