"""The declared schemas of DataFrames and arrays, in terms of their own dtypes."""

import sys
from collections.abc import Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import Any, Self

from pipewhy import _core, _frames
from pipewhy._checks import check_type, invalid
from pipewhy._libraries import Foreign, is_a
from pipewhy._targets import Options
from pipewhy.errors import PipeWhyError, Reason
from pipewhy.formats._schema import Schema, compact

_PANDAS_TYPES = ("int64", "Int64", "string", "string[python]")
_NUMPY_TYPES = ("int64", "uint64", "float64", "bool")


def _check_ids(ids: Sequence[object]) -> None:
    if not ids or not all(type(one) is int and 0 <= one < 2**64 for one in ids):
        raise invalid("a schema needs at least one field, and IDs are integers from 0 on")
    if len(set(ids)) < len(ids):
        raise invalid("a schema repeats a field's ID")


def _mismatch(detail: str) -> PipeWhyError:
    return PipeWhyError(Reason.SCHEMA_MISMATCH, detail)


class FrameSchema(Schema):
    @classmethod
    def _from(cls, descriptor: dict[str, Any]) -> Self:
        try:
            schema = cls._build(descriptor)
        except (KeyError, TypeError):
            schema = None
        if schema is None or schema._text() != compact(descriptor):
            raise invalid(f"this is not version 1 of {cls._format()}, or it has other keys")
        return schema

    @classmethod
    def _build(cls, descriptor: dict[str, Any]) -> Self:
        raise NotImplementedError

    def _ids(self) -> list[int]:
        raise NotImplementedError

    def _frame(self, data: Foreign, limits: Options) -> _core.Frame:
        """Raises unless `data`, which is in memory, is as declared."""
        raise NotImplementedError


@dataclass(frozen=True)
class PandasField:
    """`string` takes any storage, and `string[python]` just that one."""

    id: int
    name: str
    dtype: str

    def _matches(self, dtype: Foreign) -> bool:
        if not self.dtype.startswith("string"):
            return str(dtype) == self.dtype
        text = is_a(dtype, "pandas", "StringDtype")
        return text and self.dtype in ("string", f"string[{dtype.storage}]")


@dataclass(frozen=True)
class PandasSchema(FrameSchema):
    """The columns, in their order. The index is left out."""

    _KIND = "pandas"

    fields: Sequence[PandasField]

    def __post_init__(self) -> None:
        object.__setattr__(self, "fields", tuple(self.fields))
        for field in self.fields:
            check_type("a field", field, PandasField)
            if not isinstance(field.name, str) or not field.name:
                raise invalid("a field's name must be text, and not empty")
            if field.dtype not in _PANDAS_TYPES:
                raise invalid(
                    f"the dtype of '{field.name}' must be one of {', '.join(_PANDAS_TYPES)}",
                    "Leave the schema out to read any dtype.",
                )
        _check_ids(self._ids())
        if len({field.name for field in self.fields}) < len(self.fields):
            raise invalid("a schema repeats a field's name")

    @classmethod
    def _build(cls, descriptor: dict[str, Any]) -> Self:
        return cls([PandasField(**field) for field in descriptor["fields"]])

    def _members(self) -> dict[str, Any]:
        return {"fields": [asdict(field) for field in self.fields]}

    def _ids(self) -> list[int]:
        return [field.id for field in self.fields]

    def _frame(self, data: Foreign, limits: Options) -> _core.Frame:
        if not is_a(data, "pandas", "DataFrame"):
            raise PipeWhyError(Reason.UNSUPPORTED_SOURCE, "it is not a pandas DataFrame")
        if list(data.columns) != [field.name for field in self.fields]:
            raise _mismatch("its columns are not the declared ones, in their order")
        for field, dtype in zip(self.fields, data.dtypes, strict=True):
            if not field._matches(dtype):
                found = f"string[{dtype.storage}]" if hasattr(dtype, "storage") else dtype
                raise _mismatch(f"column '{field.name}' is {found}, not {field.dtype}")
        return _frames.opener(data.reset_index(drop=True), None, limits)()


@dataclass(frozen=True)
class NumpySchema(FrameSchema):
    """An ID for each column, `little` or `big`, and one or two dimensions.

    With no `dtype`, it may be any of int64, uint64, float64 and bool.
    """

    _KIND = "numpy"

    field_ids: Sequence[int]
    byte_order: str = sys.byteorder
    dimensions: int = 1
    _: KW_ONLY
    dtype: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "field_ids", tuple(self.field_ids))
        _check_ids(self.field_ids)
        if self.byte_order not in ("little", "big"):
            raise invalid("byte_order must be little or big")
        if type(self.dimensions) is not int or self.dimensions not in (1, 2):
            raise invalid("dimensions must be 1 or 2")
        if self.dimensions == 1 and len(self.field_ids) > 1:
            raise invalid("an array of one dimension has one field")
        if self.dtype not in (None, *_NUMPY_TYPES):
            raise invalid(f"dtype must be one of {', '.join(_NUMPY_TYPES)}")

    @classmethod
    def _build(cls, descriptor: dict[str, Any]) -> Self:
        return cls(**{k: v for k, v in descriptor.items() if k not in ("format", "version")})

    def _members(self) -> dict[str, Any]:
        return asdict(self)

    def _ids(self) -> list[int]:
        return list(self.field_ids)

    def _frame(self, data: Foreign, limits: Options) -> _core.Frame:
        if not is_a(data, "numpy", "ndarray"):
            raise PipeWhyError(Reason.UNSUPPORTED_SOURCE, "it is not a NumPy array")
        if is_a(data, "numpy.ma", "MaskedArray") or data.dtype.name not in _NUMPY_TYPES:
            raise PipeWhyError(
                Reason.UNSUPPORTED_TYPE,
                f"a declared array has no mask, and one of the dtypes {', '.join(_NUMPY_TYPES)}",
                "Leave the schema out to read any array.",
            )
        if self.dtype not in (None, data.dtype.name):
            raise _mismatch(f"its dtype is {data.dtype.name}, not {self.dtype}")
        if data.dtype.str[0] not in ("|", ">" if self.byte_order == "big" else "<"):
            raise _mismatch(f"its byte order is not {self.byte_order}")
        if data.shape[1:] != (len(self.field_ids),)[: self.dimensions - 1] or data.ndim == 0:
            raise _mismatch("it does not have the declared dimensions and number of columns")
        return _frames.of_array(data, limits)


@dataclass(frozen=True)
class _OfPartitions(FrameSchema):
    records: FrameSchema

    def _members(self) -> dict[str, Any]:
        return {"records": self.records.descriptor}

    def _ids(self) -> list[int]:
        return self.records._ids()

    def _frame(self, data: Foreign, limits: Options) -> _core.Frame:
        return self.records._frame(data, limits)


@dataclass(frozen=True)
class DaskSchema(_OfPartitions):
    _KIND = "dask"

    records: PandasSchema

    def __post_init__(self) -> None:
        check_type("records", self.records, PandasSchema)

    @classmethod
    def _build(cls, descriptor: dict[str, Any]) -> Self:
        return cls(PandasSchema.from_descriptor(descriptor["records"]))


@dataclass(frozen=True)
class DaskArraySchema(_OfPartitions):
    _KIND = "dask-array"

    records: NumpySchema

    def __post_init__(self) -> None:
        check_type("records", self.records, NumpySchema)

    @classmethod
    def _build(cls, descriptor: dict[str, Any]) -> Self:
        return cls(NumpySchema.from_descriptor(descriptor["records"]))
