"""A local JSON file as a source."""

from pipewhy.adapters._adapter import Adapter
from pipewhy.adapters._sources import FileSource
from pipewhy.formats import JsonDocumentLimits, JsonDocumentSchema
from pipewhy.formats._readers import JSON_DOCUMENT

__all__ = ["JsonDocumentAdapter", "JsonDocumentSource"]


class JsonDocumentSource(FileSource[JsonDocumentSchema, JsonDocumentLimits]):
    _FORMAT = JSON_DOCUMENT


class JsonDocumentAdapter(Adapter[JsonDocumentSource]):
    _SOURCE, _KIND = JsonDocumentSource, "json-document"
