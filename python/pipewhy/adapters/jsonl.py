"""A local JSON Lines file as a source."""

from dataclasses import dataclass

from pipewhy._targets import AnyPath
from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FileSource
from pipewhy.formats import JsonlLimits, JsonlSchema
from pipewhy.formats._readers import JSONL

__all__ = ["JsonlAdapter", "JsonlSource"]


@dataclass(frozen=True)
class JsonlSource(FileSource):
    _FORMAT = JSONL

    source_id: str
    path: AnyPath
    schema: JsonlSchema | None = None
    limits: JsonlLimits | None = None


class JsonlAdapter(Adapter[JsonlSource]):
    _SOURCE, _KIND = JsonlSource, "jsonl"
