"""Arrow tables of pandas frames, and of the NumPy arrays that a .npy file cannot hold."""

import datetime
import numbers
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pipewhy._frames import Foreign
from pipewhy.errors import PipeWhyError, Reason

_NULL = "null"
_KINDS: list[tuple[Any, str]] = [
    (str, "text"),
    (bool | np.bool_, "bool"),
    (numbers.Integral, "integer"),
    (float | np.floating, "float"),
    (list | tuple | np.ndarray, "list"),
    (datetime.timedelta, "duration"),
]


def converted(name: str, convert: Callable[[], Any]) -> Foreign:
    """What `convert` returns. Its own errors would quote a value."""
    try:
        return convert()
    except MemoryError:
        raise
    except UnicodeError:
        reason, complaint = Reason.INVALID_ENCODING, "holds text that is not valid Unicode"
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        reason, complaint = Reason.UNSUPPORTED_TYPE, "holds values that Arrow has no type for"
    raise PipeWhyError(reason, f"column '{name}' {complaint}", "Convert it, or leave it out.")


def table_of(columns: list[tuple[str, Callable[[], Any]]], rows: int) -> Foreign:
    if not columns:
        return pa.table({"": pa.nulls(rows)}).select([])
    arrays = [converted(name, convert) for name, convert in columns]
    return pa.Table.from_arrays(arrays, names=[name for name, _ in columns])


def table_of_pandas(frame: Foreign) -> Foreign:
    """As `to_parquet` has it, but an index of integers with no name is position, not content."""
    if frame.ndim == 1:
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    columns = [(str(label), series) for label, series in frame.items()]
    columns += _index_columns(frame.index, {name for name, _ in columns})
    return table_of([(name, partial(_of_series, values)) for name, values in columns], len(frame))


def _index_columns(index: Foreign, taken: set[str]) -> Iterator[tuple[str, Any]]:
    of_positions = index.dtype.kind in "iu" or (index.empty and index.dtype == object)
    if list(index.names) == [None] and of_positions:
        return
    for level, label in enumerate(index.names):
        named = label is not None and str(label) not in taken
        yield str(label) if named else f"__index_level_{level}__", index.get_level_values(level)


def _of_series(series: Foreign) -> Foreign:
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        return _of_series(pd.Series(np.asarray(series)))
    if isinstance(series.dtype, np.dtype):
        values = series.to_numpy()
        if values.dtype.hasobject:
            return _of_objects(values, pd.isna(values))
        return _of_fixed(values, from_pandas=True)
    return pa.array(series, from_pandas=True)


def table_of_array(array: Foreign) -> Foreign:
    """With the columns that its .npy file would have. A masked element is null."""
    array = np.ma.atleast_1d(array)
    if array.dtype.names is not None and array.ndim == 1:
        columns = [(name, array[name]) for name in array.dtype.names]
    else:
        places = np.ndindex(array.shape[1:])
        columns = [(",".join(map(str, at)) or "value", array[:, *at]) for at in places]
    return table_of([(name, partial(_of_masked, column)) for name, column in columns], len(array))


def _of_masked(column: Foreign) -> Foreign:
    values, mask = np.ma.getdata(column), np.ma.getmaskarray(column)
    if not values.dtype.hasobject:
        return _of_fixed(values, mask=mask)
    values = values.astype(object)
    return _of_objects(values, mask | np.array([value is None for value in values], bool))


def _of_fixed(values: Foreign, mask: Foreign = None, from_pandas: bool = False) -> Foreign:
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    if values.dtype.kind != "c":
        return pa.array(values, mask=mask, from_pandas=from_pandas)
    nulls = None if mask is None else pa.array(mask)
    return pa.StructArray.from_arrays([values.real, values.imag], ["real", "imag"], mask=nulls)


def _kind(value: object) -> str:
    if isinstance(value, datetime.datetime):
        return "timestamp" if value.tzinfo is None else "instant"
    return next((name for kind, name in _KINDS if isinstance(value, kind)), type(value).__name__)


def _of_objects(values: Foreign, nulls: Foreign) -> Foreign:
    """Values of several kinds make a union. pyarrow would refuse them, or cut a time off."""
    present = values[~nulls]
    types = set(map(type, present))
    if len(types) <= 1 and not any(issubclass(kind, datetime.datetime) for kind in types):
        return _of_one_kind(values, nulls)
    rows: dict[str, list[int]] = defaultdict(list)
    for row, (value, null) in enumerate(zip(values, nulls, strict=True)):
        rows[_NULL if null else _kind(value)].append(row)
    kinds = rows.keys() - {_NULL}
    if len(kinds) == 1 or kinds == {"integer", "float"}:
        return _of_one_kind(values, nulls)
    names = sorted(rows)
    codes, offsets = np.empty(len(values), np.int8), np.empty(len(values), np.int32)
    for code, name in enumerate(names):
        codes[rows[name]], offsets[rows[name]] = code, np.arange(len(rows[name]))
    members = [_of_one_kind(values[rows[name]], nulls[rows[name]]) for name in names]
    return pa.UnionArray.from_dense(pa.array(codes), pa.array(offsets), members, names)


def _of_one_kind(values: Foreign, nulls: Foreign) -> Foreign:
    if nulls.any():
        values = np.where(nulls, None, values)
    try:
        array = pa.array(values)
    except OverflowError:
        fits = all(value is None or 0 <= value < 2**64 for value in values)
        return pa.array(values, pa.uint64() if fits else pa.decimal256(76))
    # pandas' own objects may have nanoseconds, for which pyarrow infers too coarse a unit.
    if pa.types.is_timestamp(array.type) and any(getattr(v, "nanosecond", 0) for v in values):
        return pa.array(values, pa.timestamp("ns", array.type.tz))
    if pa.types.is_duration(array.type) and any(getattr(v, "nanoseconds", 0) for v in values):
        return pa.array(values, pa.duration("ns"))
    return array
