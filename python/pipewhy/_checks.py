"""Checks of arguments, and the type that an error takes on its way out."""

from collections.abc import Iterator
from contextlib import contextmanager
from operator import index
from typing import SupportsIndex

from pipewhy import _core
from pipewhy.errors import ConfigurationError, PipeWhyError, Reason


def mistake(detail: str, remedy: str = "") -> ConfigurationError:
    """In the arguments of an operation."""
    return ConfigurationError(Reason.INVALID_ARGUMENT, detail, remedy)


def invalid(detail: str, remedy: str = "") -> ConfigurationError:
    """In what is declared of a source."""
    return ConfigurationError(Reason.INVALID_CONFIGURATION, detail, remedy)


def check_type(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise invalid(f"{name} must be a {kind.__name__}, not a {type(value).__name__}")


def check_optional(name: str, value: object, kind: type) -> None:
    if value is not None:
        check_type(name, value, kind)


def check_limit(name: str, value: object) -> None:
    if type(value) is not int or not 0 < value <= _core.UNLIMITED:
        raise invalid(f"the limit {name} must be a positive integer of 63 bits at most")


def count_of(name: str, value: object) -> int | None:
    """An argument that is None or a whole number."""
    if value is None:
        return None
    if isinstance(value, SupportsIndex) and 0 <= index(value) <= _core.UNLIMITED:
        return index(value)
    raise mistake(f"{name} must be a whole number, and not negative")


@contextmanager
def raising(kind: type[PipeWhyError]) -> Iterator[None]:
    """Gives PipeWhy's errors this type, and leaves their reasons as they are."""
    try:
        yield
    except PipeWhyError as error:
        raise kind(
            error.reason, error.detail, error.remedy, error.records_seen
        ) from error.__cause__
