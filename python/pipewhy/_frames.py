"""Hands tables and arrays in memory to the engine."""

import sys
from collections.abc import Callable, Iterable
from functools import partial

from pipewhy import _core, _streams
from pipewhy._libraries import Foreign, is_a, require
from pipewhy._unused import NO_COLUMNS, StandIns, Unused, unsupported

_Limits = Iterable[tuple[str, str]]


def opener(
    data: object, keep_bytes: int | None, limits: _Limits = (), unused: Unused = NO_COLUMNS
) -> Callable[[], _core.Frame]:
    """Raises TypeError at once for what is no dataset. `keep_bytes` is as for `of_stream`."""
    if is_a(data, "pandas", "DataFrame", "Series"):
        return partial(_of_pandas, data, limits, unused)
    if is_a(data, "numpy", "ndarray"):
        return partial(of_array, data, limits, unused)
    if is_a(data, "polars", "DataFrame", "LazyFrame", "Series"):
        return partial(_of_polars, data, limits, unused)
    if is_a(data, "pyarrow", "Table", "RecordBatch"):
        return partial(of_stream, data, "arrow", limits)
    if is_a(data, "pyarrow", "Array", "ChunkedArray"):
        return partial(_of_arrow_column, data, limits)
    if is_a(data, "duckdb", "DuckDBPyRelation"):
        return partial(_of_relation, data, limits, unused, keep_bytes)
    if hasattr(data, "__arrow_c_stream__"):
        return partial(of_stream, data, "arrow", limits, keep_bytes=keep_bytes)
    raise TypeError(
        f"a dataset cannot be of the type {type(data).__name__}: pass a path, a snapshot, "
        "a DataFrame, an array, or an object with __arrow_c_stream__"
    )


def of_stream(
    data: Foreign,
    kind: str,
    limits: _Limits,
    *,
    ordered: bool = False,
    keep_bytes: int | None = _core.UNLIMITED,
    notes: Iterable[str] = (),
) -> _core.Frame:
    """So many bytes are kept in memory and the rest on disk. With None, it is read just once."""
    history = _streams.history_of(data)
    stream = _streams.without_coded_extensions(data).__arrow_c_stream__()
    return _core.stream_frame(stream, kind, ordered, limits, keep_bytes, notes, history)


def _of_arrow_column(data: Foreign, limits: _Limits) -> _core.Frame:
    pa = sys.modules["pyarrow"]
    table = pa.table({"value": data})
    of_rows = pa.types.is_struct(data.type) and data.null_count == 0
    return of_stream(table["value"] if of_rows else table, "arrow", limits)


def _of_relation(
    data: Foreign, limits: _Limits, unused: Unused, keep_bytes: int | None
) -> _core.Frame:
    stand_ins = StandIns(unused)
    for name, kind in zip(data.columns, data.types, strict=True):
        if "TIME WITH TIME ZONE" in str(kind):  # DuckDB would hand over the times alone.
            error = unsupported(name, "times of day with a zone", "Cast it to VARCHAR")
            text, quoted = stand_ins.text_for(name, data.columns, error), name.replace('"', '""')
            data = data.project(f"* REPLACE ('{text}' AS \"{quoted}\")")
    return of_stream(data, "duckdb", limits, keep_bytes=keep_bytes, notes=stand_ins.notes)


def _of_pandas(data: Foreign, limits: _Limits, unused: Unused) -> _core.Frame:
    require("pyarrow", "pandas")
    from pipewhy import _columns

    table = _columns.table_of_pandas(data, stand_ins := StandIns(unused))
    return of_stream(table, "pandas", limits, notes=stand_ins.notes)


def _of_polars(data: Foreign, limits: _Limits, unused: Unused) -> _core.Frame:
    from pipewhy import _polars

    table = _polars.table_of(data, stand_ins := StandIns(unused))
    return of_stream(table, "polars", limits, notes=stand_ins.notes)


def of_array(array: Foreign, limits: _Limits, unused: Unused = NO_COLUMNS) -> _core.Frame:
    import numpy as np
    from numpy.lib import recfunctions

    if np.ma.isMaskedArray(array) or array.dtype.hasobject:
        require("pyarrow", "pandas")
        from pipewhy import _columns

        table = _columns.table_of_array(array, stand_ins := StandIns(unused))
        return of_stream(table, "numpy", limits, ordered=True, notes=stand_ins.notes)
    array = np.asarray(array)
    if array.dtype.names is not None:  # A view of some fields may have them in any order.
        array = recfunctions.repack_fields(array, recurse=True)
    if array.ndim > 0 and array.strides[0] < 0:
        array = array.copy()
    descr = np.lib.format.dtype_to_descr(array.dtype)
    header = repr({"descr": descr, "fortran_order": False, "shape": array.shape}).encode()
    start = np.lib.format.magic(3, 0) + len(header).to_bytes(4, "little")
    return _core.array_frame(array, start + header, limits)
