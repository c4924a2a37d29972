"""Bytes that the caller's own opener supplies, and vouches for."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import IO, TypeAlias

from pipewhy import _core
from pipewhy._targets import Target
from pipewhy.errors import PipeWhyError, Reason

SourceOpener: TypeAlias = Callable[..., AbstractContextManager[IO[bytes]]]
"""Takes the expected digest and the byte limit, and vouches for its stream by exiting cleanly.

They are passed as `sha256_hex` and `byte_limit` if it has those names, and otherwise by position.
"""


@contextmanager
def staged(
    opener: SourceOpener, target: Target, sha256_hex: str | None, byte_limit: int
) -> Iterator[_core.Dataset]:
    """A private copy of the opener's stream. The opener exits when the block does."""
    failure: BaseException | None = None
    with _call(opener, sha256_hex, byte_limit) as stream:
        try:
            yield _core.Dataset.stage(target, partial(_read_some, stream))
        except BaseException as error:
            failure = error
            raise
    if failure is not None:  # An opener that swallows it does not make the read complete.
        raise failure


def _call(
    opener: SourceOpener, sha256_hex: str | None, byte_limit: int
) -> AbstractContextManager[IO[bytes]]:
    try:
        inspect.signature(opener).bind(sha256_hex=sha256_hex, byte_limit=byte_limit)
    except (TypeError, ValueError):
        return opener(sha256_hex, byte_limit)
    return opener(sha256_hex=sha256_hex, byte_limit=byte_limit)


def _read_some(stream: IO[bytes], size: int) -> bytes:
    data: object = stream.read(size)
    if not isinstance(data, bytes | bytearray | memoryview) or len(data) > size:
        raise PipeWhyError(
            Reason.UNSUPPORTED_SOURCE, "the opener's stream is not a blocking binary stream"
        )
    return bytes(data)
