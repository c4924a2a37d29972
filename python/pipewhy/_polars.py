"""Polars data in a form whose Arrow stream is exact, and shares its memory."""

from itertools import accumulate, pairwise

import polars as pl

from pipewhy._libraries import Foreign
from pipewhy._unused import StandIns, unsupported

_WIDE_INTEGERS = ("Int128", "UInt128")  # By name, since not every Polars has them.


def table_of(data: Foreign, stand_ins: StandIns) -> Foreign:
    if isinstance(data, pl.Series):
        data = data.to_frame(data.name or "value")
    elif isinstance(data, pl.LazyFrame):
        data = data.collect()
    for name, dtype in data.schema.items():
        if dtype.is_object():  # Polars would hand over their addresses.
            holds = "Python objects"
        elif (portable := _portable(dtype)) == dtype:
            continue
        else:
            try:
                data = data.with_columns(data[name].cast(portable))
                continue
            except pl.exceptions.InvalidOperationError:
                holds = "integers of more than 38 digits"
        text = stand_ins.text_for(name, data.columns, unsupported(name, holds))
        data = data.with_columns(pl.lit(text).alias(name))
    return data if data.is_empty() else _without_a_copy(data)


def _portable(dtype: Foreign) -> Foreign:
    """Arrow has no integers of 128 bits, so they become the decimals that DuckDB makes of its."""
    if isinstance(dtype, pl.List):
        return pl.List(_portable(dtype.inner))
    if isinstance(dtype, pl.Array):
        return pl.Array(_portable(dtype.inner), dtype.size)
    if isinstance(dtype, pl.Struct):
        return pl.Struct({field.name: _portable(field.dtype) for field in dtype.fields})
    return pl.Decimal(38, 0) if str(dtype) in _WIDE_INTEGERS else dtype


def _without_a_copy(frame: Foreign) -> Foreign:
    """A frame's stream first copies it into one chunk. A struct's does not, if its chunks align."""
    ends = sorted({0}.union(*(accumulate(series.chunk_lengths()) for series in frame)))
    slices = [frame.slice(first, end - first) for first, end in pairwise(ends)]
    return pl.concat(slices, rechunk=False).to_struct()
