"""The declared schemas of files. The engine validates them: see docs/formats.md."""

import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, asdict, dataclass, fields
from typing import Any, ClassVar, Self

from pipewhy import _core
from pipewhy._checks import check_type
from pipewhy.formats._schema import Schema, compact


@dataclass(frozen=True)
class _Field:
    id: int
    name: str
    type: str
    _: KW_ONLY
    nullable: bool = False


@dataclass(frozen=True, kw_only=True)
class CsvField(_Field):
    null_markers: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class JsonlField(_Field):
    required: bool = True


class AvroField(_Field):
    pass


class ParquetField(_Field):
    pass


def _frozen(members: dict[str, Any]) -> dict[str, Any]:
    return {k: tuple(v) if isinstance(v, list) else v for k, v in members.items()}


@dataclass(frozen=True)
class FileSchema(Schema):
    _FIELD: ClassVar[type]

    def __post_init__(self) -> None:
        # As the engine spells it, so that two schemas are equal if their identities are.
        for name, value in self._arguments(self._text()).items():
            object.__setattr__(self, name, value)

    @classmethod
    def _arguments(cls, checked: str) -> dict[str, Any]:
        members = json.loads(checked)
        del members["format"], members["version"]
        members["fields"] = [cls._FIELD(**_frozen(field)) for field in members["fields"]]
        if "writer_schema" in members:
            members["writer_schema"] = compact(members["writer_schema"])
        return _frozen(members)

    @classmethod
    def _from(cls, descriptor: dict[str, Any]) -> Self:
        return cls(**cls._arguments(_core.check_descriptor(compact(descriptor))))

    def _members(self) -> dict[str, Any]:
        members = {member.name: getattr(self, member.name) for member in fields(self)}
        declared = list(members["fields"])
        for field in declared:
            check_type("a field", field, self._FIELD)
        return members | {"fields": [asdict(field) for field in declared]}

    def _text(self) -> str:
        return _core.check_descriptor(super()._text())


@dataclass(frozen=True)
class CsvSchema(FileSchema):
    """The header must list these fields, in this order."""

    _KIND, _FIELD = "csv", CsvField

    fields: Sequence[CsvField]
    _: KW_ONLY
    encoding: str = "utf-8"


@dataclass(frozen=True)
class JsonlSchema(FileSchema):
    """Flat objects with no other keys. An absent key and a null stay apart."""

    _KIND, _FIELD = "jsonl", JsonlField

    fields: Sequence[JsonlField]


@dataclass(frozen=True)
class JsonDocumentSchema(FileSchema):
    """With the framing `array` the document lists the records, and with `object` it is one."""

    _KIND, _FIELD = "json-document", JsonlField

    fields: Sequence[JsonlField]
    framing: str


@dataclass(frozen=True)
class ParquetSchema(FileSchema):
    _KIND, _FIELD = "parquet", ParquetField

    fields: Sequence[ParquetField]


@dataclass(frozen=True)
class AvroSchema(FileSchema):
    """`writer_schema` is the JSON text of the very schema that the file must have."""

    _KIND, _FIELD = "avro", AvroField

    writer_schema: str
    fields: Sequence[AvroField]
    codecs: Sequence[str] = ("null", "deflate")
    _: KW_ONLY
    allow_apache_legacy_deflate: bool = False
