"""A local Avro file as a source."""

from dataclasses import dataclass

from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FileSource
from pipewhy.formats import AvroLimits, AvroSchema, AvroWorkerLimits
from pipewhy.formats._readers import AVRO

__all__ = ["AvroAdapter", "AvroSource"]


@dataclass(frozen=True)
class AvroSource(FileSource[AvroSchema, AvroLimits]):
    _FORMAT = AVRO

    worker_limits: AvroWorkerLimits | None = None


class AvroAdapter(Adapter[AvroSource]):
    _SOURCE, _KIND = AvroSource, "avro"
