"""What the sources of files have in common, and those of data in memory."""

import os
from dataclasses import dataclass, field, replace
from functools import partial
from typing import ClassVar, Generic, TypeVar

from pipewhy import _core
from pipewhy._checks import invalid, raising
from pipewhy._libraries import Foreign
from pipewhy._session import AnyPath
from pipewhy._targets import Target
from pipewhy.adapters._adapter import AdaptedSource
from pipewhy.formats._batches import Batches, batches_of
from pipewhy.formats._declared import Declaration, FrameFormat
from pipewhy.formats._file_schemas import FileSchema
from pipewhy.formats._frame_schemas import FrameSchema
from pipewhy.formats._limits import FileLimits, Limits, WorkerLimits
from pipewhy.formats._readers import FileFormat

FileSchemaT = TypeVar("FileSchemaT", bound=FileSchema)
FileLimitsT = TypeVar("FileLimitsT", bound=FileLimits)
FrameSchemaT = TypeVar("FrameSchemaT", bound=FrameSchema)
FrameLimitsT = TypeVar("FrameLimitsT", bound=Limits)


def _capped(batch_size: int | None, limit: int | None) -> int | None:
    return min((size for size in (batch_size, limit) if size is not None), default=None)


class _DeclaredSource(AdaptedSource):
    def __post_init__(self) -> None:
        if not isinstance(self.source_id, str) or not self.source_id:
            raise invalid("source_id must be text, and not empty")
        self._target(None)

    @property
    def _worker(self) -> WorkerLimits | None:
        """Only the sources that have a worker have the field."""
        return vars(self).get("worker_limits")


@dataclass(frozen=True)
class FileSource(_DeclaredSource, Generic[FileSchemaT, FileLimitsT]):
    _FORMAT: ClassVar[FileFormat]

    source_id: str
    path: AnyPath
    schema: FileSchemaT | None = None
    limits: FileLimitsT | None = None

    def _target(self, version: str | None) -> Target:
        if not isinstance(self.path, str | os.PathLike):
            raise invalid("a source needs a local path", "Only the readers take an opener.")
        return self._FORMAT.target(
            self.source_id, self.path, version, self.schema, self.limits, self._worker
        )

    def _read(self, version: str, batch_size: int | None, profile: str) -> Batches:
        limits = self.limits or self._FORMAT.limits()
        limits = replace(limits, batch_records=_capped(batch_size, limits.batch_records))
        return self._FORMAT.read(self.path, version, self.schema, limits, self._worker, profile)


@dataclass(frozen=True, eq=False)
class FrameSource(_DeclaredSource, Generic[FrameSchemaT, FrameLimitsT]):
    _FORMAT: ClassVar[FrameFormat]

    source_id: str
    data: Foreign = field(repr=False)
    schema: FrameSchemaT | None = None
    limits: FrameLimitsT | None = None

    def _declare(self, version: str | None) -> Declaration:
        return self._FORMAT.declare(self.schema, self.limits, self._worker, version)

    def _target(self, version: str | None) -> Target:
        declared = self._declare(version)
        opener = partial(self._FORMAT.open, self.data, declared)
        return Target(self.source_id, descriptor=declared.descriptor, open=opener)

    def _read(self, version: str, batch_size: int | None, profile: str) -> Batches:
        with raising(self._FORMAT.error):
            declared = self._declare(version)
            size = _capped(batch_size, declared.records.batch_records)
            limits = replace(declared.records, batch_records=size)._options()
            frame = self._FORMAT.open(self.data, declared)
            stream = _core.frame_records(frame, self.source_id, limits, profile)
            yield from batches_of(stream, profile)
