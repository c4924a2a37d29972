"""Snapshots, and the store that holds them. Neither needs the source or its library."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pipewhy import _core
from pipewhy._modes import Profile, Retention
from pipewhy._report import Report
from pipewhy.errors import Reason

__all__ = ["LocalSnapshotStore", "Scan", "Snapshot"]


class Snapshot(Report):
    """One immutable observation of one source. What an unavailable one lacks is None."""

    def __init__(self, forms: tuple[bytes, bytes, bytes], store: "LocalSnapshotStore") -> None:
        super().__init__(forms)
        fields = self._fields
        self.store = store
        self.id: str = fields["id"]
        self.source: str = fields["source"]
        self.source_id: str = fields["source_id"]
        self.status: str = fields["status"]
        """`COMPLETE` or `UNAVAILABLE`."""
        self.reason = Reason(fields["reason"]) if fields["reason"] else None
        self.detail: str | None = fields["detail"]
        self.records_seen: int | None = fields["records_seen"]
        """How far a failed read had come."""
        self.source_version: str | None = fields["source_version"]
        self.records: int | None = fields["records"]
        self.columns: list[str] = fields["columns"]
        self.fingerprint: str | None = fields["fingerprint"]
        self.profile = Profile(fields["profile"])
        self.retention = Retention(fields["retention"])
        self.schema_descriptor: dict[str, Any] | None = fields["schema_descriptor"]
        self.schema_identity: str | None = fields["schema_identity"]
        self.lineage: dict[str, Any] = fields["lineage"]

    @property
    def complete(self) -> bool:
        return self.status == "COMPLETE"

    @property
    def expected_records(self) -> int | None:
        """The records that were observed. It is no count that their producer supplied."""
        return self.records

    returned_records = expected_records

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)


class Scan(Report, Mapping[str, Snapshot]):
    """The snapshots that one scan saved, by source."""

    def __init__(self, forms: tuple[bytes, bytes, bytes], snapshots: list[Snapshot]) -> None:
        super().__init__(forms)
        self._snapshots = {snapshot.source: snapshot for snapshot in snapshots}

    @property
    def complete(self) -> bool:
        return all(snapshot.complete for snapshot in self.values())

    def __getitem__(self, source: str) -> Snapshot:
        return self._snapshots[source]

    def __iter__(self) -> Iterator[str]:
        return iter(self._snapshots)

    def __len__(self) -> int:
        return len(self._snapshots)


class LocalSnapshotStore:
    """The folder that `--store` names. It is made when the first snapshot is saved."""

    def __init__(self, path: str | os.PathLike[str] = ".pipewhy") -> None:
        self.path = Path(path).absolute()

    def load(self, name: str) -> Snapshot:
        """By its ID or a prefix of that, or as `SOURCE@REF`."""
        return Snapshot(self._session().show(name), self)

    def history(self, source: str | None = None) -> list[Snapshot]:
        """Those of one source or of all, the newest first."""
        return [Snapshot(forms, self) for forms in self._session().log(source)]

    def _session(self) -> _core.Session:
        return _core.Session.open(None, False, os.fsencode(self), "auto", None, None)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"LocalSnapshotStore({str(self.path)!r})"
