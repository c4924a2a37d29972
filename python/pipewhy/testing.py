"""Assertions for tests of data."""

from typing import Unpack

from pipewhy._diff import DiffOptions, diff

__all__ = ["assert_same"]


def assert_same(old: object, new: object, **options: Unpack[DiffOptions]) -> None:
    """Fails with the report of `pipewhy.diff`, unless that proves the two to be the same."""
    __tracebackhide__ = True  # For pytest.
    result = diff(old, new, **options)
    if not result.same:
        raise AssertionError(str(result))
