"""Arrow tables of pandas frames, and of the NumPy arrays that a .npy file cannot hold."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from pipewhy._libraries import Foreign
from pipewhy._objects import InexactError, of_fixed, of_objects
from pipewhy._unused import StandIns, unsupported
from pipewhy.errors import PipeWhyError, Reason


def _converted(name: str, convert: Callable[[], Any]) -> Foreign:
    """What `convert` returns. Its own errors would quote a value."""
    try:
        return convert()
    except MemoryError:
        raise
    except UnicodeError:
        detail = f"column '{name}' holds text that is not valid Unicode"
        failure = PipeWhyError(Reason.INVALID_ENCODING, detail, "Convert it, or leave it out.")
    except InexactError as error:
        failure = unsupported(name, str(error))
    except (pa.ArrowException, TypeError, ValueError, ArithmeticError, RecursionError):
        failure = unsupported(name, "a kind of value")
    raise failure


def _table_of(
    columns: list[tuple[str, Any]], convert: Callable[[Any], Any], rows: int, stand_ins: StandIns
) -> Foreign:
    if not columns:
        return pa.table({"": pa.nulls(rows)}).select([])
    names, arrays = [name for name, _ in columns], []
    for name, values in columns:
        try:
            arrays.append(_converted(name, partial(convert, values)))
        except PipeWhyError as error:
            text = stand_ins.text_for(name, names, error)
            arrays.append(pa.DictionaryArray.from_arrays(np.zeros(rows, np.int8), [text]))
    return pa.Table.from_arrays(arrays, names=names)


def table_of_pandas(frame: Foreign, stand_ins: StandIns) -> Foreign:
    """An index of integers with no name is position."""
    if frame.ndim == 1:
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    columns = [(str(label), series) for label, series in frame.items()]
    columns += _index_columns(frame.index, {name for name, _ in columns}, stand_ins.notes)
    return _table_of(columns, _of_series, len(frame), stand_ins)


def _index_columns(index: Foreign, taken: set[str], notes: list[str]) -> Iterator[tuple[str, Any]]:
    import pandas as pd

    of_positions = index.dtype.kind in "iu" or (index.empty and index.dtype == object)
    if list(index.names) == [None] and of_positions:
        if not index.equals(pd.RangeIndex(len(index))) and not index.empty:
            notes.append(
                "Its index of integers has no name, and was left out. Name it to compare it."
            )
        return
    for level, label in enumerate(index.names):
        named = label is not None and str(label) not in taken
        yield str(label) if named else f"__index_level_{level}__", index.get_level_values(level)


def _of_series(series: Foreign) -> Foreign:
    import pandas as pd

    if isinstance(series.dtype, pd.SparseDtype):
        return _of_series(pd.Series(np.asarray(series)))
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, categories = series.array.codes, _of_series(series.dtype.categories)
        indices = pa.array(codes, mask=codes < 0)
        if isinstance(categories, pa.ChunkedArray):
            categories = categories.combine_chunks()
        return pa.DictionaryArray.from_arrays(indices, categories)
    if isinstance(series.dtype, np.dtype):
        values = series.to_numpy()
        if values.dtype.hasobject:
            nulls = pd.isna(values)
            nulls[nulls] = [not isinstance(value, Decimal | complex) for value in values[nulls]]
            return of_objects(np.where(nulls, None, values))
        return of_fixed(values, from_pandas=True)
    return pa.array(series, from_pandas=True)


def table_of_array(array: Foreign, stand_ins: StandIns) -> Foreign:
    """With the columns that its .npy file would have. A masked element is null."""
    if array.ndim == 0:
        columns = [("scalar", np.ma.atleast_1d(array))]
    elif array.dtype.names is not None and array.ndim == 1:
        columns = [(name, array[name]) for name in array.dtype.names]
    else:
        places = np.ndindex(array.shape[1:])
        columns = [(",".join(map(str, at)) or "value", array[:, *at]) for at in places]
    return _table_of(columns, _of_masked, len(np.ma.atleast_1d(array)), stand_ins)


def _of_masked(column: Foreign) -> Foreign:
    values, mask = np.ma.getdata(column), np.ma.getmaskarray(column)
    if not values.dtype.hasobject:
        return of_fixed(values, mask=mask)
    objects = values.astype(object)
    objects[mask] = None
    return of_objects(objects)
