"""A local Parquet file as a source."""

from dataclasses import dataclass

from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FileSource
from pipewhy.formats import ParquetLimits, ParquetSchema, ParquetWorkerLimits
from pipewhy.formats._readers import PARQUET

__all__ = ["ParquetAdapter", "ParquetSource"]


@dataclass(frozen=True)
class ParquetSource(FileSource[ParquetSchema, ParquetLimits]):
    _FORMAT = PARQUET

    worker_limits: ParquetWorkerLimits | None = None


class ParquetAdapter(Adapter[ParquetSource]):
    _SOURCE, _KIND = ParquetSource, "parquet"
