"""A local CSV file as a source."""

from dataclasses import dataclass

from pipewhy._targets import AnyPath
from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FileSource
from pipewhy.formats import CsvLimits, CsvSchema
from pipewhy.formats._readers import CSV

__all__ = ["CsvAdapter", "CsvSource"]


@dataclass(frozen=True)
class CsvSource(FileSource):
    _FORMAT = CSV

    source_id: str
    path: AnyPath
    schema: CsvSchema | None = None
    limits: CsvLimits | None = None


class CsvAdapter(Adapter[CsvSource]):
    _SOURCE, _KIND = CsvSource, "csv"
