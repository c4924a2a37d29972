"""Hands tables and arrays in memory to the engine. No library is imported that is not in use."""

import importlib
import sys
from collections.abc import Callable, Iterable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any, TypeAlias

from pipewhy import _core, _streams
from pipewhy._unused import NO_COLUMNS, Unused
from pipewhy.errors import PipeWhyError, Reason

Foreign: TypeAlias = Any  # Of a library that need not be installed, so that it has no type here.
_Limits = Iterable[tuple[str, str]]


def is_a(data: object, module: str, *classes: str) -> bool:
    """It cannot be of one of these classes if their module is not loaded."""
    loaded = sys.modules.get(module)
    return any(isinstance(data, getattr(loaded, name, ())) for name in classes)


def require(module: str, extra: str) -> Foreign:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise PipeWhyError(
            Reason.DEPENDENCY_MISSING,
            f"{module} is needed, and is not installed",
            f"Install pipewhy[{extra}].",
        ) from error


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
    return of_stream(table["value"] if pa.types.is_struct(data.type) else table, "arrow", limits)


def _of_relation(
    data: Foreign, limits: _Limits, unused: Unused, keep_bytes: int | None
) -> _core.Frame:
    notes: list[str] = []
    for name, kind in zip(data.columns, data.types, strict=True):
        if "TIME WITH TIME ZONE" in str(kind):  # DuckDB would hand over the times alone.
            error = PipeWhyError(
                Reason.UNSUPPORTED_TYPE,
                f"column '{name}' holds times of day with a zone, which Arrow has no type for",
                "Cast it to VARCHAR, or leave it out.",
            )
            text, quoted = unused.stand_in(name, error, notes), name.replace('"', '""')
            data = data.project(f"* REPLACE ('{text}' AS \"{quoted}\")")
    return of_stream(data, "duckdb", limits, keep_bytes=keep_bytes, notes=notes)


def _of_pandas(data: Foreign, limits: _Limits, unused: Unused) -> _core.Frame:
    require("pyarrow", "pandas")
    from pipewhy import _columns

    notes: list[str] = []
    return of_stream(_columns.table_of_pandas(data, unused, notes), "pandas", limits, notes=notes)


def _of_polars(data: Foreign, limits: _Limits, unused: Unused) -> _core.Frame:
    pl = sys.modules["polars"]
    notes: list[str] = []
    if is_a(data, "polars", "Series"):
        data = data.to_frame(data.name or "value")
    elif is_a(data, "polars", "LazyFrame"):
        data = data.collect()
    for name, dtype in data.schema.items():
        if dtype.is_object():  # Polars would hand over their addresses.
            error = PipeWhyError(
                Reason.UNSUPPORTED_TYPE,
                f"column '{name}' holds Python objects",
                "Convert it, or leave it out.",
            )
            data = data.with_columns(pl.lit(unused.stand_in(name, error, notes)).alias(name))
    if data.is_empty():
        return of_stream(data, "polars", limits, notes=notes)
    # A frame's own stream first copies it into one chunk. A struct's does not, if its chunks align.
    ends = sorted({0}.union(*(accumulate(series.chunk_lengths()) for series in data)))
    slices = [data.slice(first, end - first) for first, end in pairwise(ends)]
    return of_stream(pl.concat(slices, rechunk=False).to_struct(), "polars", limits, notes=notes)


def of_array(array: Foreign, limits: _Limits, unused: Unused = NO_COLUMNS) -> _core.Frame:
    import numpy as np
    from numpy.lib import recfunctions

    if np.ma.isMaskedArray(array) or array.dtype.hasobject:
        require("pyarrow", "pandas")
        from pipewhy import _columns

        notes: list[str] = []
        table = _columns.table_of_array(array, unused, notes)
        return of_stream(table, "numpy", limits, ordered=True, notes=notes)
    array = np.asarray(array)
    if array.dtype.names is not None:  # A view of some fields may have them in any order.
        array = recfunctions.repack_fields(array, recurse=True)
    if array.ndim > 0 and array.strides[0] < 0:
        array = array.copy()
    descr = np.lib.format.dtype_to_descr(array.dtype)
    header = repr({"descr": descr, "fortran_order": False, "shape": array.shape}).encode()
    start = np.lib.format.magic(3, 0) + len(header).to_bytes(4, "little")
    return _core.array_frame(array, start + header, limits)
