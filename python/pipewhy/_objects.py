"""Arrow arrays of Python objects. pyarrow would coerce those of several kinds, at any depth."""

import datetime
import numbers
from collections import defaultdict
from collections.abc import Iterable, ValuesView
from decimal import Decimal
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from pipewhy import _core
from pipewhy._libraries import Foreign, is_a

_NULL = "null"
_NULL_TYPES = {"NoneType", "NAType", "NaTType", "MaskedConstant"}
_KINDS: list[tuple[Any, str]] = [
    (str, "text"),
    (bool | np.bool_, "bool"),
    (np.timedelta64, "timedelta64"),  # It passes for an integer, as the next does for a tuple.
    (pa.MonthDayNano, "interval"),
    (numbers.Integral, "integer"),
    (float | np.floating, "float"),
    (Decimal, "Decimal"),
    (list | tuple | set | ValuesView | np.ndarray, "list"),
    (dict, "dict"),
    (datetime.datetime, "timestamp"),
    (datetime.time, "time"),
    (datetime.timedelta, "duration"),
]
_LENGTHS = {"years", "months", "weeks", "days", "hours", "minutes", "seconds"}
_LENGTHS |= {"microseconds", "nanoseconds"}


class InexactError(Exception):
    """Names, without quoting it, a value that Arrow would hold as another."""


def of_fixed(values: Foreign, mask: Foreign = None, from_pandas: bool = False) -> Foreign:
    values = values.astype(values.dtype.newbyteorder("="), copy=False)
    if values.dtype.kind in "SU":  # pyarrow would end each at its first zero byte.
        kind = pa.binary() if values.dtype.kind == "S" else pa.string()
        return pa.array(values.astype(object), kind, mask=mask)
    if values.dtype.kind in "Mm":
        if not from_pandas:  # pyarrow would then take NaT for a time.
            mask = np.isnat(values) if mask is None else mask | np.isnat(values)
        _check_ticks(values if mask is None else values[~mask])
    if values.dtype.kind != "c":
        return pa.array(values, mask=mask, from_pandas=from_pandas)
    nulls = None if mask is None else pa.array(mask)
    return pa.StructArray.from_arrays([values.real, values.imag], ["real", "imag"], mask=nulls)


def _check_ticks(times: Foreign) -> None:
    """pyarrow would drop the 2 of `datetime64[2s]`, and the high bits of a number of days."""
    unit, multiple = np.datetime_data(times.dtype)
    if multiple != 1:
        raise InexactError("times in a multiple of a unit")
    if unit == "D" and np.any(np.abs(times[~np.isnat(times)].astype(np.int64)) >= 2**31):
        raise InexactError("a date millions of years away")


@lru_cache(maxsize=256)
def _kind(cls: type) -> str:
    if cls.__name__ in _NULL_TYPES:
        return _NULL
    return next((name for kind, name in _KINDS if issubclass(cls, kind)), cls.__name__)


def of_objects(given: Iterable[Any]) -> Foreign:
    """Values of several kinds make a union. NaN is a float, and not null."""
    values = list(given)
    types: set[type] = set(map(type, values))
    nulls = {cls for cls in types if _kind(cls) == _NULL}
    if nulls - {type(None)}:
        values = [None if type(value) in nulls else value for value in values]
    types -= nulls
    kinds = set(map(_kind, types))
    if kinds == {"integer", "float"} and all(map(_is_a_float64, values)):
        kinds = {"float"}
    if "timestamp" in kinds and any(getattr(value, "tzinfo", None) for value in values):
        kinds = set(map(_kind_of_value, values)) - {_NULL}
    if len(kinds) > 1:
        return _union(values)
    return _of_one_kind(values, kinds.pop(), types) if kinds else pa.nulls(len(values))


def _is_a_float64(value: Foreign) -> bool:
    return not isinstance(value, numbers.Integral) or abs(int(value)) <= 2**53


def _kind_of_value(value: Foreign) -> str:
    cls: type = type(value)
    kind = _kind(cls)
    return "instant" if kind == "timestamp" and value.tzinfo is not None else kind


def _union(values: list[Any]) -> Foreign:
    rows: dict[str, list[int]] = defaultdict(list)
    for row, value in enumerate(values):
        rows[_kind_of_value(value)].append(row)
    names = sorted(rows)
    codes, offsets = np.empty(len(values), np.int8), np.empty(len(values), np.int32)
    for code, name in enumerate(names):
        codes[rows[name]], offsets[rows[name]] = code, np.arange(len(rows[name]))
    members = [of_objects(values[row] for row in rows[name]) for name in names]
    return pa.UnionArray.from_dense(pa.array(codes), pa.array(offsets), members, names)


def _of_one_kind(values: list[Any], kind: str, types: set[type]) -> Foreign:
    if kind in ("integer", "float"):
        return _of_numbers(values, int if kind == "integer" else float, types)
    if kind == "text":
        return pa.array(values)
    present = [value for value in values if value is not None]
    if kind in ("list", "dict"):
        nulls = pa.array([value is None for value in values], pa.bool_())
        return _of_lists(values, present, nulls) if kind == "list" else _of_dicts(values, nulls)
    if kind in ("datetime64", "timedelta64"):
        dtypes = {value.dtype for value in present if not np.isnat(value)}
        if len(dtypes) > 1:
            raise InexactError("NumPy times of several units")
        return of_fixed(np.array(values, dtypes.pop())) if dtypes else pa.nulls(len(values))
    _check_exact(present, kind)
    array = pa.array(values)
    # pandas' own objects may have nanoseconds, for which pyarrow infers too coarse a unit.
    if pa.types.is_timestamp(array.type) and any(getattr(v, "nanosecond", 0) for v in present):
        return pa.array(values, pa.timestamp("ns", array.type.tz))
    if pa.types.is_duration(array.type) and any(getattr(v, "nanoseconds", 0) for v in present):
        return pa.array(values, pa.duration("ns"))
    return array


def _check_exact(values: list[Any], kind: str) -> None:
    if kind == "time" and any(value.tzinfo is not None for value in values):
        raise InexactError("a time of day with a zone")
    if kind == "Decimal" and not all(value.is_finite() for value in values):
        raise InexactError("a Decimal that is not finite")
    if is_a(values[0], "pandas", "DateOffset") and not all(
        kind == "DateOffset" and v.n == 1 and not v.normalize and set() < v.kwds.keys() <= _LENGTHS
        for v in values
    ):
        raise InexactError("a date offset that is no plain length of time")


def _of_numbers(values: list[Any], plain: type[int] | type[float], types: set[type]) -> Foreign:
    if np.longdouble in types:
        raise InexactError("a longdouble")
    if len(types) > 1:  # pyarrow could choose a type that is too narrow for some.
        values = [None if value is None else plain(value) for value in values]
    try:
        return pa.array(values)
    except OverflowError:
        fits = all(value is None or 0 <= value < 2**64 for value in values)
        return pa.array(values, pa.uint64() if fits else pa.decimal256(76))


def _of_lists(values: list[Any], lists: list[Any], nulls: Foreign) -> Foreign:
    offsets = np.cumsum([0, *(0 if value is None else len(value) for value in values)])
    dtypes = {v.dtype if type(v) is np.ndarray and v.ndim == 1 else np.dtype(object) for v in lists}
    if len(dtypes) == 1 and dtypes.pop().kind in "biufcmM":
        items = of_fixed(np.concatenate(lists))
    else:
        items = of_objects(chain.from_iterable(lists))
    return pa.LargeListArray.from_arrays(offsets, items, mask=nulls)


def _of_dicts(values: list[Any], nulls: Foreign) -> Foreign:
    names = list(dict.fromkeys(chain.from_iterable(filter(None, values))))
    if not all(isinstance(name, str) for name in names):
        raise InexactError("a dict with a key that is not text")
    if not names:
        return pa.array(values, pa.struct([]))
    fields, members = zip(*(_member(values, name) for name in names), strict=True)
    return pa.StructArray.from_arrays(members, fields=fields, mask=nulls)


def _member(dicts: list[Any], name: str) -> tuple[Any, Any]:
    """A field and its values. Where some dicts lack it, a wrapper keeps that apart from None."""
    values = of_objects([value.get(name) if value else None for value in dicts])
    absent = [value is not None and name not in value for value in dicts]
    if not any(absent):
        return pa.field(name, values.type), values
    wrapped = pa.StructArray.from_arrays([values], ["value"], mask=pa.array(absent))
    mark = {"ARROW:extension:name": _core.OPTIONAL_TYPE}
    return pa.field(name, wrapped.type, metadata=mark), wrapped
