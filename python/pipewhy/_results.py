"""The results of comparisons."""

from typing import Any, NamedTuple, NoReturn

from pipewhy import _core
from pipewhy._report import Report
from pipewhy.errors import PipeWhyError, Reason


class RowCounts(NamedTuple):
    """None stands for a count that cannot be known."""

    old: int | None
    new: int | None
    added: int | None
    removed: int | None
    changed: int | None


class Rows:
    """Differing rows as an Arrow stream, which can be read any number of times."""

    def __init__(self, rows: _core.Rows, change: str | None) -> None:
        self._rows = rows
        self._change = change

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows.stream(self._change)


class Diff(Report):
    """How two datasets differ. As an Arrow stream, it is all of their differing rows."""

    def __init__(self, forms: tuple[bytes, bytes, bytes], rows: _core.Rows | None) -> None:
        super().__init__(forms)
        self._rows = rows
        fields = self._fields
        self.verdict: str = fields["verdict"]
        """`same`, `different` or `unknown`."""
        self.rows = RowCounts(*(fields["rows"][name] for name in RowCounts._fields))
        self.key: list[str] = fields["key"]
        self.schema: dict[str, list[Any]] = fields["schema"]
        self.columns: list[dict[str, Any]] = fields["columns"]
        self.findings: list[dict[str, Any]] = fields["findings"]
        self.unknowns: list[dict[str, Any]] = fields["unknowns"]

    @property
    def same(self) -> bool:
        """True only if the two were compared in full, and are equal."""
        return self.verdict == "same"

    def __bool__(self) -> NoReturn:
        raise TypeError("a diff may be same, different or unknown: test its .same or its .verdict")

    @property
    def added_rows(self) -> Rows:
        """With the columns of the new side."""
        return self._rows_of("added")

    @property
    def removed_rows(self) -> Rows:
        """With the columns of the old side."""
        return self._rows_of("removed")

    @property
    def changed_rows(self) -> Rows:
        """With `old.NAME` and `new.NAME` for each column."""
        return self._rows_of("changed")

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._rows_of(None).__arrow_c_stream__()

    def _rows_of(self, change: str | None) -> Rows:
        if self.verdict == "unknown":
            problem = self.unknowns[0]
            raise PipeWhyError(problem["reason"], problem["detail"], problem["remedy"])
        sides = {"added": ["new"], "removed": ["old"]}.get(change or "", ["old", "new"])
        retentions = {self._fields[side]["retention"] for side in sides}
        if self._rows is None or self.rows.added is None or retentions - {None, "value"}:
            raise PipeWhyError(
                Reason.VALUES_NOT_RETAINED,
                "a side retains no values, so these rows cannot be given",
                'Scan with retain="value".',
            )
        return Rows(self._rows, change)


class Investigation(Report):
    """Where changes entered a pipeline."""

    def __init__(self, forms: tuple[bytes, bytes, bytes], conclusive: bool) -> None:
        super().__init__(forms)
        fields = self._fields
        self.conclusive = conclusive
        """Whether everything was compared, and its lineage is complete."""
        self.incidents: list[dict[str, Any]] = fields["incidents"]
        self.origins: list[str] = [incident["origin"] for incident in self.incidents]
        """The likeliest first."""
        self.statuses: dict[str, str] = {
            name: dataset["status"] for name, dataset in fields["datasets"].items()
        }
        self.unknowns: list[dict[str, Any]] = fields["unknowns"]
