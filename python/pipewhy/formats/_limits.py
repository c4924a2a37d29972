"""The bounds on a read. One that is None has the default of docs/limits.md."""

from dataclasses import dataclass, field, fields

from pipewhy import _core
from pipewhy._targets import Options, options_of
from pipewhy.errors import _invalid

_OF_FRAMES = ("staging_bytes", "graph_bytes", "partition_count")  # No file has these.


def check_limit(name: str, value: object) -> None:
    if type(value) is not int or not 0 < value <= _core.UNLIMITED:
        raise _invalid(f"the limit {name} must be a positive integer of 63 bits at most")


@dataclass(frozen=True)
class Limits:
    def __post_init__(self) -> None:
        for name, value in self._numbers().items():
            check_limit(name, value)
        _core.check_options(self._options())

    def _numbers(self) -> dict[str, object]:
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return {k: v for k, v in given.items() if v is not None and k != "records"}

    def _options(self) -> Options:
        return options_of({k: v for k, v in self._numbers().items() if k not in _OF_FRAMES})


def check_type(name: str, value: object, kind: type) -> None:
    if not isinstance(value, kind):
        raise _invalid(f"{name} must be a {kind.__name__}, not a {type(value).__name__}")


def check_optional(name: str, value: object, kind: type) -> None:
    if value is not None:
        check_type(name, value, kind)


@dataclass(frozen=True)
class CsvLimits(Limits):
    source_bytes: int | None = None
    record_bytes: int | None = None
    field_bytes: int | None = None
    field_count: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None
    max_records: int | None = None


@dataclass(frozen=True)
class JsonlLimits(Limits):
    source_bytes: int | None = None
    line_bytes: int | None = None
    field_bytes: int | None = None
    field_count: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None
    max_records: int | None = None
    number_bytes: int | None = None
    decimal_exponent: int | None = None


@dataclass(frozen=True)
class JsonDocumentLimits(Limits):
    source_bytes: int | None = None
    document_bytes: int | None = None
    field_bytes: int | None = None
    field_count: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None
    max_records: int | None = None
    number_bytes: int | None = None
    decimal_exponent: int | None = None


@dataclass(frozen=True)
class ParquetLimits(Limits):
    source_bytes: int | None = None
    field_bytes: int | None = None
    field_count: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None
    max_records: int | None = None


@dataclass(frozen=True)
class AvroLimits(Limits):
    source_bytes: int | None = None
    metadata_bytes: int | None = None
    metadata_entries: int | None = None
    schema_bytes: int | None = None
    schema_depth: int | None = None
    field_count: int | None = None
    compressed_block_bytes: int | None = None
    decompressed_block_bytes: int | None = None
    block_records: int | None = None
    max_records: int | None = None
    field_bytes: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None


@dataclass(frozen=True)
class WorkerLimits(Limits):
    memory_bytes: int | None = None
    timeout_ms: int | None = None
    frame_bytes: int | None = None
    output_bytes: int | None = None


AvroWorkerLimits = WorkerLimits
DaskWorkerLimits = WorkerLimits
ParquetWorkerLimits = WorkerLimits


@dataclass(frozen=True)
class PandasLimits(Limits):
    max_records: int | None = None
    field_count: int | None = None
    field_bytes: int | None = None
    staging_bytes: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None


@dataclass(frozen=True)
class NumpyLimits(Limits):
    max_records: int | None = None
    field_count: int | None = None
    staging_bytes: int | None = None
    batch_records: int | None = None
    batch_words: int | None = None


@dataclass(frozen=True)
class DaskLimits(Limits):
    records: PandasLimits = field(default_factory=PandasLimits)
    graph_bytes: int | None = None
    partition_count: int | None = None

    def __post_init__(self) -> None:
        check_type("records", self.records, PandasLimits)
        super().__post_init__()


@dataclass(frozen=True)
class DaskArrayLimits(Limits):
    records: NumpyLimits = field(default_factory=NumpyLimits)
    graph_bytes: int | None = None
    partition_count: int | None = None

    def __post_init__(self) -> None:
        check_type("records", self.records, NumpyLimits)
        super().__post_init__()
