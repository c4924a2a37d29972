"""What the sources of files have in common, and those of data in memory."""

import os
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

from pipewhy import _core
from pipewhy._targets import AnyPath, Target
from pipewhy.adapters._adapter import AdaptedSource, capped
from pipewhy.errors import ReadError, _invalid, _raising
from pipewhy.formats._batches import Batches, batches_of
from pipewhy.formats._declared import Declaration
from pipewhy.formats._limits import WorkerLimits, check_optional
from pipewhy.formats._readers import FileFormat


def _check_id(source_id: object) -> None:
    if not isinstance(source_id, str) or not source_id:
        raise _invalid("source_id must be text, and not empty")


class FileSource(AdaptedSource):
    _FORMAT: ClassVar[FileFormat]

    path: AnyPath
    schema: Any
    limits: Any
    worker_limits: WorkerLimits | None = None

    def __post_init__(self) -> None:
        _check_id(self.source_id)
        if not isinstance(self.path, str | os.PathLike):
            raise _invalid("a source needs a local path", "Only the readers take an opener.")
        self._target(None)

    def _target(self, version: str | None) -> Target:
        return self._FORMAT.target(
            self.source_id, self.path, version, self.schema, self.limits, self.worker_limits
        )

    def _read(self, version: str, batch_size: int | None, profile: str) -> Batches:
        limits: Any = self.limits or self._FORMAT.limits()
        limits = replace(limits, batch_records=capped(batch_size, limits.batch_records))
        return self._FORMAT.read(
            self.path, version, self.schema, limits, self.worker_limits, profile
        )


class FrameSource(AdaptedSource):
    _SCHEMA: ClassVar[type]
    _LIMITS: ClassVar[type]
    _ERROR: ClassVar[type[ReadError]]
    _FORMAT: ClassVar[str]

    schema: Any
    limits: Any

    def __post_init__(self) -> None:
        _check_id(self.source_id)
        check_optional("schema", self.schema, self._SCHEMA)
        check_optional("limits", self.limits, self._LIMITS)

    def _open(self, declaration: Declaration) -> _core.Frame:
        raise NotImplementedError

    def _declare(self, version: str | None) -> Declaration:
        limits = self.limits or self._LIMITS()
        records = getattr(limits, "records", limits)
        return Declaration(self._FORMAT, self.schema, records, version, observe_twice=True)

    def _target(self, version: str | None) -> Target:
        check_optional("a source version", version, str)
        declared = self._declare(version)
        return Target(
            self.source_id, descriptor=declared.descriptor, open=partial(self._open, declared)
        )

    def _read(self, version: str, batch_size: int | None, profile: str) -> Batches:
        with _raising(self._ERROR):
            declared = self._declare(version)
            size = capped(batch_size, declared.records.batch_records)
            limits = replace(declared.records, batch_records=size)._options()
            stream = _core.frame_records(self._open(declared), self.source_id, limits, profile)
            yield from batches_of(stream, profile)
