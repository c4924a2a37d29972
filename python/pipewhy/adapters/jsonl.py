"""A local JSON Lines file as a source."""

from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FileSource
from pipewhy.formats import JsonlLimits, JsonlSchema
from pipewhy.formats._readers import JSONL

__all__ = ["JsonlAdapter", "JsonlSource"]


class JsonlSource(FileSource[JsonlSchema, JsonlLimits]):
    _FORMAT = JSONL


class JsonlAdapter(Adapter[JsonlSource]):
    _SOURCE, _KIND = JsonlSource, "jsonl"
