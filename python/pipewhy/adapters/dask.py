"""A Dask DataFrame or Array as a source, computed on this machine: see docs/dask.md."""

from dataclasses import dataclass

from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FrameSource
from pipewhy.formats import (
    DaskArrayLimits,
    DaskArraySchema,
    DaskLimits,
    DaskSchema,
    DaskWorkerLimits,
)
from pipewhy.formats._dask import DASK, DASK_ARRAY

__all__ = ["DaskAdapter", "DaskArrayAdapter", "DaskArraySource", "DaskSource"]


@dataclass(frozen=True, eq=False)
class DaskSource(FrameSource[DaskSchema, DaskLimits]):
    _FORMAT = DASK

    worker_limits: DaskWorkerLimits | None = None


class DaskAdapter(Adapter[DaskSource]):
    _SOURCE, _KIND = DaskSource, "dask"


@dataclass(frozen=True, eq=False)
class DaskArraySource(FrameSource[DaskArraySchema, DaskArrayLimits]):
    _FORMAT = DASK_ARRAY

    worker_limits: DaskWorkerLimits | None = None


class DaskArrayAdapter(Adapter[DaskArraySource]):
    _SOURCE, _KIND = DaskArraySource, "dask-array"
