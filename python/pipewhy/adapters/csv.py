"""A local CSV file as a source."""

from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FileSource
from pipewhy.formats import CsvLimits, CsvSchema
from pipewhy.formats._readers import CSV

__all__ = ["CsvAdapter", "CsvSource"]


class CsvSource(FileSource[CsvSchema, CsvLimits]):
    _FORMAT = CSV


class CsvAdapter(Adapter[CsvSource]):
    _SOURCE, _KIND = CsvSource, "csv"
