"""A local JSON file as a source."""

from dataclasses import dataclass

from pipewhy._targets import AnyPath
from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FileSource
from pipewhy.formats import JsonDocumentLimits, JsonDocumentSchema
from pipewhy.formats._readers import JSON_DOCUMENT

__all__ = ["JsonDocumentAdapter", "JsonDocumentSource"]


@dataclass(frozen=True)
class JsonDocumentSource(FileSource):
    _FORMAT = JSON_DOCUMENT

    source_id: str
    path: AnyPath
    schema: JsonDocumentSchema | None = None
    limits: JsonDocumentLimits | None = None


class JsonDocumentAdapter(Adapter[JsonDocumentSource]):
    _SOURCE, _KIND = JsonDocumentSource, "json-document"
