"""Objects with `__arrow_c_stream__`, of which some can be read only once."""

import sys
import threading
import weakref

from pipewhy import _core
from pipewhy._libraries import Foreign
from pipewhy.errors import PipeWhyError, Reason

_lock = threading.Lock()
_histories: dict[int, _core.StreamHistory] = {}  # By ID, since an object need not be hashable.
_kept: list[object] = []  # Those that cannot tell of their end, so that their IDs stay theirs.


def history_of(data: object) -> _core.StreamHistory:
    """Call it once for each read. It refuses a second read of an iterator, such as a reader."""
    once = hasattr(data, "__next__")
    with _lock:
        if history := _histories.get(id(data)):
            if not once:
                return history
            raise PipeWhyError(
                Reason.HANDLE_CLOSED,
                "it is a stream that can be read only once, and PipeWhy has read it",
                "Pass a new one, or read it into a table first.",
            )
        history = _core.StreamHistory(once)
        try:
            weakref.finalize(data, _histories.pop, id(data))
        except TypeError:
            if not once:
                return history
            _kept.append(data)
        _histories[id(data)] = history
        return history


def without_coded_extensions(data: object) -> Foreign:
    """Decodes pyarrow's dictionaries of extension types, whose parameters the engine would lose."""
    pa, schema = sys.modules.get("pyarrow"), getattr(data, "schema", None)
    if pa is None or not isinstance(schema, pa.Schema):
        return data
    coded = [
        pa.types.is_dictionary(kind) and isinstance(kind.value_type, pa.BaseExtensionType)
        for kind in schema.types
    ]
    if not any(coded):
        return data
    fields = [
        f.with_type(f.type.value_type) if c else f for f, c in zip(schema, coded, strict=True)
    ]
    decoded = pa.schema(fields, schema.metadata)
    batches = (
        [a.dictionary_decode() if c else a for a, c in zip(batch.columns, coded, strict=True)]
        for batch in pa.RecordBatchReader.from_stream(data)
    )
    return pa.RecordBatchReader.from_batches(
        decoded, (pa.record_batch(columns, schema=decoded) for columns in batches)
    )
