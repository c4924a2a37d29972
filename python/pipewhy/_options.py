"""The keywords of an operation, in the form that the engine takes."""

from collections.abc import Hashable, Iterable, Mapping
from decimal import Decimal
from typing import TypeAlias

from pipewhy._checks import count_of
from pipewhy._unused import Unused

Names: TypeAlias = str | int | Iterable[Hashable] | None
Number: TypeAlias = int | float | str | Decimal
Bounds: TypeAlias = Number | Mapping[str, Number] | None


def names_of(names: Names) -> list[str]:
    if names is None:
        return []
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [str(names)]
    return [str(name) for name in names]


def _bounds_of(bounds: Bounds) -> list[tuple[str | None, str]]:
    if isinstance(bounds, Mapping):
        return [(str(column), str(bound)) for column, bound in bounds.items()]
    return [] if bounds is None else [(None, str(bounds))]


class Criteria:
    """What is to count as a difference."""

    def __init__(
        self,
        profile: str | None = None,
        key: Names = None,
        ordered: bool = False,
        columns: Names = None,
        ignore: Names = None,
        abs_tol: Bounds = None,
        rel_tol: Bounds = None,
    ) -> None:
        self.profile = profile
        self.auto_key = isinstance(key, str) and key == "auto"
        self.key = [] if self.auto_key else names_of(key)
        self.ordered = bool(ordered)
        self.columns = names_of(columns)
        self.ignore = names_of(ignore)
        self.abs_tol = _bounds_of(abs_tol)
        self.rel_tol = _bounds_of(rel_tol)

    def unused(self, key: Names = None) -> Unused:
        """`key` is that of one dataset."""
        return Unused(tuple(self.columns), tuple(self.ignore), (*self.key, *names_of(key)))


class Display:
    """What a report is to show."""

    def __init__(self, limit: int | None, values: bool, findings: bool, html: bool) -> None:
        self.limit = count_of("limit", limit)
        self.values = bool(values)
        self.findings = bool(findings)
        self.html = bool(html)
