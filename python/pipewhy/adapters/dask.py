"""A Dask DataFrame or Array as a source, computed on this machine: see docs/dask.md."""

from dataclasses import dataclass, field

from pipewhy import _core
from pipewhy._frames import Foreign
from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FrameSource
from pipewhy.formats import (
    DaskArrayLimits,
    DaskArraySchema,
    DaskLimits,
    DaskReadError,
    DaskSchema,
    DaskWorkerLimits,
)
from pipewhy.formats._dask import supervised
from pipewhy.formats._declared import Declaration
from pipewhy.formats._limits import check_optional

__all__ = ["DaskAdapter", "DaskArrayAdapter", "DaskArraySource", "DaskSource"]


class _SupervisedSource(FrameSource):
    _FORMAT, _ERROR = "dask", DaskReadError

    worker_limits: DaskWorkerLimits | None

    def __post_init__(self) -> None:
        super().__post_init__()
        check_optional("worker_limits", self.worker_limits, DaskWorkerLimits)


@dataclass(frozen=True, eq=False)
class DaskSource(_SupervisedSource):
    _SCHEMA, _LIMITS = DaskSchema, DaskLimits

    source_id: str
    frame: Foreign = field(repr=False)
    schema: DaskSchema | None = None
    limits: DaskLimits | None = None
    worker_limits: DaskWorkerLimits | None = None

    def _open(self, declaration: Declaration) -> _core.Frame:
        return supervised(self.frame, declaration, self.limits or DaskLimits(), self.worker_limits)


@dataclass(frozen=True, eq=False)
class DaskArraySource(_SupervisedSource):
    _SCHEMA, _LIMITS = DaskArraySchema, DaskArrayLimits

    source_id: str
    values: Foreign = field(repr=False)
    schema: DaskArraySchema | None = None
    limits: DaskArrayLimits | None = None
    worker_limits: DaskWorkerLimits | None = None

    def _open(self, declaration: Declaration) -> _core.Frame:
        limits = self.limits or DaskArrayLimits()
        return supervised(self.values, declaration, limits, self.worker_limits)


class DaskAdapter(Adapter[DaskSource]):
    _SOURCE, _KIND = DaskSource, "dask"


class DaskArrayAdapter(Adapter[DaskArraySource]):
    _SOURCE, _KIND = DaskArraySource, "dask-array"
